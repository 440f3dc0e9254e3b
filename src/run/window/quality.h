/* How good a run's own window was, and a warning wherever it was poor enough to matter. */
#pragma once

#include "run/state/run.h"

/* From the first workload's start to the last one's; UNKNOWN with fewer than two. */
int64_t quality_start_skew_ns(const struct run *run);

/* Adds its warnings to a final or job record. */
void quality_judge(struct arena *arena, const struct run *run, struct record *record);
