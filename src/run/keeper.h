/*
 * Keeps services running from one run to the next. They are the workloads of a run of their own,
 * which measures nothing, and rests once they are ready. The other runs attach to them.
 */
#pragma once

#include "run/state/run.h"

struct keeper {
    struct arena arena;
    uint64_t start; /* as in the run that it was started for; 0 if it keeps nothing */
    struct plan plan;
    struct sink sink;
    struct poller poller;
    struct run run;
};

/* Starts the kept services of that run, and waits until they are ready or have failed. */
struct conclusion keeper_start(struct keeper *keeper, struct supervisor *supervisor,
                               const struct next_run *next);

/* Spares what they have left to perfgroup as orphans, before a run ends all its own processes. */
void keeper_claim_orphans(struct keeper *keeper);

/* Tells a run that has ended how those of them went that it has lost. */
void keeper_tell_fates(const struct run *run);

/* It does nothing if nothing is kept. */
struct conclusion keeper_stop(struct keeper *keeper);
