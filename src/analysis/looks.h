/*
 * A study that stops when it has its answer must not look after each round, or chance alone would
 * soon give it one. It looks after 5, 8, 12, 18, 27... rounds, and shares out its risk among those.
 */
#pragma once

#include <stdint.h>

/* After a look at `rounds`. One between two of the planned looks takes the place of the later. */
uint64_t look_after(uint64_t rounds);

/* The share of the risk that a look at `rounds` may spend. Those of all looks add up to 1. */
double look_share(uint64_t rounds);
