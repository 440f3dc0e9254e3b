/* Lets like ratios share what their rounds say about noise, as Smyth's moderated t does. */
#pragma once

#include "analysis/looks.h"
#include "base/map.h"

/* Set `arena`. */
struct pools {
    struct arena *arena;
    struct map positions; /* by key, from 1 */
    struct pool *at;      /* two for each key: of the planned looks, and of the latest */
    size_t count;
};

/* Those with the same key are taken to be alike. */
void pools_add(struct pools *pools, const char *key, struct looks *looks);

/* Gives each more degrees of freedom, as far as it is like the others. No error gets smaller. */
void pools_moderate(const struct pools *pools);
