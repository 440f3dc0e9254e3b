/* Notices what restarts have done to a mix: work that is done only once, and starvation. */
#pragma once

#include "analysis/summary.h"

/* Adds the warnings, and the doubts of the workloads. */
void summary_judge_restarts(struct arena *arena, struct summary *summary);
