/* Which runs alone a design needs. Those that would run the same are one. */
#pragma once

#include "base/map.h"
#include "study/trial.h"

struct baselines {
    struct trial *at;
    size_t count;
    struct map positions; /* by what they run, from 1 */
};

/* Gives each of all the points of a design its `baseline_params`. */
void baselines_find_params(struct arena *arena, struct point *points, size_t count);

/* Gives its baselines to a mix that is no variant, and adds those that the list lacks. */
void baselines_add(struct arena *arena, struct baselines *baselines, const struct point *point,
                   struct trial *mix);

/* The baseline of the workload in this slot of the mix: that workload first, then the services. */
struct trial baseline_in(struct arena *arena, const struct trial *mix, uint32_t slot);
