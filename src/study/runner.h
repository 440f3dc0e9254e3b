/* Runs a study's rounds, and stores each run as it ends. */
#pragma once

#include "analysis/results.h"
#include "run/supervisor.h"
#include "study/journal.h"

struct study_observer {
    void *context;
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void (*say)(void *context, const char *message);
    void (*asked)(void *context); /* for the summary so far */
};

/* `results` holds what the journal had, and gains each new run. A failed run is no error here. */
struct conclusion study_run(struct supervisor *supervisor, const struct design *design,
                            const struct host *host, const struct journal *journal,
                            struct results *results, const struct study_observer *observer);
