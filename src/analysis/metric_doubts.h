/* The doubts that come from how a workload prints its metrics. */
#pragma once

#include "analysis/summary.h"

/* Where its rounds do not give them the same meaning. */
void mark_unlike_metrics(struct arena *arena, struct summary *summary,
                         const struct mix_summary *mix, struct member_summary *member);

/* Where a mix and its baseline do not. */
void warn_of_units(struct arena *arena, struct summary *summary);

/* Where too few digits keep a finding undecided. */
void warn_of_coarseness(struct arena *arena, struct summary *summary);
