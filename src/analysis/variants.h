/* Sets each variant of a mix against the mix as it is, and against the other variants. */
#pragma once

#include "analysis/summary.h"

/* Gives each variant its `plain` and its `versus`. */
void variants_compare(struct arena *arena, struct summary *summary);

/* By what --protect names, once the doubts are known. */
void variants_rank(struct arena *arena, struct summary *summary);

/* The cost of any variant to the background workload at this position; NULL if none has one. */
const struct change *ranking_any_cost(struct ranking ranking, size_t position);

/* That of this variant, which for the default is 1. */
struct estimate ranked_cost(const struct ranked_variant *variant, size_t position);
