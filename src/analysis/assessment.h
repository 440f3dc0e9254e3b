/* Checks a study's requirements. */
#pragma once

#include "analysis/summary.h"

void summary_assess(struct arena *arena, struct summary *summary);

/* Whether a search is to answer them. One that sets a variant against the default rules that out.
 */
bool results_are_searched(const struct results *results);

/* The bounds of a check from `some`, which summarizes a part of the runs of its mix. */
struct estimate check_bounds_in(const struct check *check, const struct mix_summary *some,
                                double risk);

/* Refuses the first requirement that turns out to say the opposite of what it seems to. */
bool assessments_check_directions(const struct summary *summary, struct error *err);

/* Why the study cannot pass any limit, or NULL. */
const char *summary_obstacle(struct arena *arena, const struct summary *summary);
