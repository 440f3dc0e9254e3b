/* A channel's samples, summed by function. Each list of branches is sorted, heaviest first. */
#pragma once

#include "profile/profile.h"

struct branch {
    const struct function *function; /* NULL at the root */
    struct amount amount, self;
    struct branch **branches;
    size_t count;
};

/* One level: the functions, as the symbol table has them, that the samples fell in. */
const struct branch *tree_flat(struct arena *arena, const struct channel *channel);

/* From the outermost callers inwards. */
const struct branch *tree_of_calls(struct arena *arena, const struct channel *channel);

/*
 * Each function that was on a stack, and under it its callers, `depth` deep. Recursion is folded,
 * so that a sample counts once for a function.
 */
const struct branch *tree_of_callers(struct arena *arena, const struct channel *channel,
                                     size_t depth);
