/* Lets like ratios share what their rounds say about noise, as Smyth's moderated t does. */
#pragma once

#include "analysis/looks.h"
#include "base/map.h"

/* Set `arena`. */
struct pools {
    struct arena *arena;
    struct map positions; /* by key, from 1 */
    struct pool *at;      /* one for each key */
    size_t count;
};

/* Those with the same key may be alike. Among them, those of one victim may be more so. */
void pools_add(struct pools *pools, const char *key, const char *victim, struct looks *looks);

/* Gives each more degrees of freedom, as far as it is like the others. No error gets smaller. */
void pools_moderate(const struct pools *pools);
