/* From the changes of a summary to its findings. */
#pragma once

#include "analysis/summary.h"

/* Gives every change its looks, and the slowdowns, rows and columns their findings. */
void summary_judge(struct arena *arena, struct summary *summary);

/* Once the doubts are known. Some of them take a finding back. */
void summary_count_findings(struct summary *summary);
