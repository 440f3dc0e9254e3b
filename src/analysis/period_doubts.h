/* What the periods of a switchback say against the figures of one workload. */
#pragma once

#include "analysis/observation.h"
#include "analysis/whole_run.h"

/* Adds the warnings to the trial, and the doubts to its observation of the workload. */
void periods_add_doubts(struct arena *arena, const struct record *record, size_t workload,
                        const struct whole_run *run, struct trial_result *trial);
