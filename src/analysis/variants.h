/* Sets each variant of a mix against the mix as it is, and against the other variants. */
#pragma once

#include "analysis/summary.h"

/* Gives each variant its `plain` and its `versus`. */
void variants_compare(struct arena *arena, struct summary *summary);

/* By what --protect names, once the doubts are known. */
void variants_rank(struct arena *arena, struct summary *summary);
