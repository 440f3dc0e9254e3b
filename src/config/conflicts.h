/* Options that contradict each other, or mean nothing without another. */
#pragma once

#include "config/options.h"

/* What the option needs and `uses` lacks, like "precision or --decide"; or NULL. */
const char *option_lacks(struct arena *arena, struct option_uses uses,
                         const struct option_def *option);

/* The first checks only for contradictions, and the second for both. */
bool conflicts_check_pairs(struct option_uses uses, struct error *err);
bool conflicts_check(struct option_uses uses, struct error *err);

/* The first option in use that the classic format cannot carry, or NULL. */
const struct option_use *conflicts_with_classic(struct option_uses uses);
