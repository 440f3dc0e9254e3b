/* Runs a study's rounds, and stores each run as it ends. */
#pragma once

#include "analysis/results.h"
#include "run/supervisor.h"
#include "study/design.h"
#include "study/journal.h"

struct study_observer {
    void *context;
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void (*say)(void *context, const char *message);
    void (*asked)(void *context); /* for the summary so far */
};

/* `results` holds what the journal had, and gains each new run. A failed run is no error here.
 * Strategies may add mixes to the design, which lies in `arena`. */
struct conclusion study_run(struct arena *arena, struct supervisor *supervisor,
                            struct design *design, const struct host *host,
                            const struct journal *journal, struct results *results,
                            const struct study_observer *observer);
