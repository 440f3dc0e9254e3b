/* The words that reports use for outcomes, endings and placements. */
#pragma once

#include "output/terminal.h"
#include "record/record.h"

/* "exit 0", "SIGSEGV", "stopped". */
struct cell phrase_outcome(struct arena *arena, const struct workload_record *workload);

/* "0-3", or "any". */
const char *phrase_cpus(struct arena *arena, struct cpuset cpus);

/* A sentence on why and when the run ended. */
const char *phrase_ending(struct arena *arena, const struct record *record);

/* A sentence on what the workloads share, or NULL. */
const char *phrase_sharing(struct arena *arena, const struct record *record,
                           const struct setting *setting);

/* A sentence on how many samples were recorded, and lost. */
const char *phrase_samples(struct arena *arena, struct sample_totals totals);

/* "an L3 cache", for the level of a sharing. */
const char *phrase_level(const char *level);
