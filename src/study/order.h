/*
 * The order of the runs in a block. Neighbouring runs differ less than distant ones, so those that
 * are compared stand close together. All that leaves open is drawn at random.
 */
#pragma once

#include "study/schedule.h"

/* In `alone`, the runs of one baseline follow each other. Both lists may be reordered. */
struct schedule order_block(struct arena *arena, struct schedule mixes, struct schedule alone,
                            uint64_t *random);
