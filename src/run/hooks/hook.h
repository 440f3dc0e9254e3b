/* A hook is a shell command that runs outside the window, and is not counted. */
#pragma once

#include "plan/plan.h"
#include "run/process/caller.h"

struct hook {
    const char *name, *command; /* with no command, it succeeds at once */
    const char *dir;            /* or NULL */
    char *const *environment;
    int64_t limit_ns; /* 0: none */
    bool cleans_up;   /* a signal that ends perfgroup still leaves it a few seconds */
    bool outlives;    /* what it leaves running in its process group is not killed */
};

/* Waits for it. The message of a failure has its last lines. */
bool hook_run(const struct caller *caller, struct hook hook, struct error *err);
