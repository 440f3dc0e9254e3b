/* What is done before a start of a workload, or after it. It needs nothing of the run. */
#pragma once

#include "base/cpuset.h"
#include "run/hooks/hook.h"

/* They are done in this order, and each may be left out. */
struct chores {
    struct cpuset cpus; /* where they run; if it is empty, wherever perfgroup does */
    struct hook prepare, verify, cleanup;
    const char *scratch; /* a folder to remove */
};

static inline bool chores_are_due(const struct chores *chores)
{
    return chores->prepare.command || chores->verify.command || chores->cleanup.command ||
           chores->scratch;
}

/* The error of a hook has a status if the hook failed. */
struct chores_outcome {
    struct error prepare, verify, cleanup;
    bool scratch_remains;
};

/* It waits for the hooks. */
struct chores_outcome chores_do(const struct caller *caller, const struct chores *chores);
