/* What two studies did not have in common, and so may explain a change between them. */
#pragma once

#include "analysis/results.h"

struct difference {
    const char *what, *old, *new;
};

struct difference *differences_between(struct arena *arena, const struct results *old,
                                       const struct results *new, size_t *count);
