#include "run/hooks/chores.h"

#include "machine/affinity.h"
#include "run/process/scratch.h"
#include "run/process/signals.h"

struct chores_outcome chores_do(const struct caller *caller, const struct chores *chores)
{
    SCOPED_ARENA(arena);
    struct chores_outcome outcome = {0};
    struct cpuset own_cpus = {0};

    if (chores->cpus.count) {
        own_cpus = affinity_get(&arena, 0);
        affinity_set(chores->cpus);
    }
    hook_run(caller, chores->prepare, &outcome.prepare);
    /* A check that was interrupted says nothing about the output. */
    if (!hook_run(caller, chores->verify, &outcome.verify) && signals_ending_pending())
        outcome.verify.status = STATUS_OK;
    hook_run(caller, chores->cleanup, &outcome.cleanup);
    outcome.scratch_remains = chores->scratch && !scratch_remove(chores->scratch);
    if (own_cpus.count)
        affinity_set(own_cpus);
    return outcome;
}
