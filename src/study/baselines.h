/* Which runs alone a design needs. Those that would run the same are one. */
#pragma once

#include "study/design.h"

/* Gives each point its `baseline_params`, once the design has all its points. */
void baselines_find_params(struct arena *arena, struct design *design);

/* Gives its baselines to a mix that is no variant, and adds those that the design lacks. */
void baselines_add(struct arena *arena, struct design *design, const struct point *point,
                   struct trial *mix);

/* The baseline of the workload in this slot of the mix: that workload first, then the services. */
struct trial baseline_in(struct arena *arena, const struct trial *mix, uint32_t slot);
