/* The changes of one mix: from its workloads alone, or from another variant of it. */
#pragma once

#include "analysis/summary.h"

/* `runs` has one whole run for each round, in their order. */
struct mix_summary mix_against_alone(struct arena *arena, const struct results *results,
                                     struct trial_results runs);

/* Its changes lead from `other` to `mix`. NULL if no round has both. */
struct mix_summary *mix_against(struct arena *arena, const struct results *results,
                                const struct mix_summary *mix, const struct mix_summary *other);
