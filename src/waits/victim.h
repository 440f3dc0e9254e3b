/* A victim is something that already runs, and whose waits are to be explained. */
#pragma once

#include "base/cpuset.h"
#include "machine/process.h"
#include "plan/plan.h"

struct victim {
    const char *name;
    const char *cgroup; /* the folder of one that it is the whole of; or NULL */
    const char *path;   /* of that, as /proc/PID/cgroup has it */
    struct pids roots;  /* without that: the processes that were named */

    /* As of the latest refresh, and in an arena of their own. */
    struct pids processes;
    struct arena arena;
};

struct victims {
    struct victim *at;
    size_t count;
};

/* In place of a victim's position. */
#define NO_VICTIM SIZE_MAX

/*
 * Appends what a target leads to: a victim for each tree in a list of pids, and for each command
 * that a pattern matches. No two victims may have a process in common.
 */
bool victims_add(struct arena *arena, struct victims *victims, char *const *environment,
                 struct target target, struct error *err);
void victims_free(struct victims victims);

/* Looks for the processes that they have now. perfgroup is never one of them. */
void victims_refresh(struct victims victims);

/* Which of them a running process belongs to. `presumed` is what it belonged to, or its parent. */
size_t victims_owner(struct victims victims, pid_t pid, size_t presumed);

/* The CPUs that any of its threads may run on. */
struct cpuset victim_allowed_cpus(struct arena *arena, const struct victim *victim);

bool victim_has_ended(const struct victim *victim);
