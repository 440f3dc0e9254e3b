/*
 * Whoever looks at a study's results again and again will find something by chance. So the risk is
 * shared out among all looks that could ever be taken, whether they are or not. Half goes to the
 * planned look, when the rounds or the time that it first asked for are over. What that one has
 * shown stands when more rounds follow.
 */
#pragma once

#include <stdint.h>

#include "analysis/inference.h"

#define PLANNED_LOOK_SHARE 0.5

/* The share of the risk for any other look, after so many rounds. */
double look_share(uint64_t rounds);

/* When a study that goes by its results looks next. */
uint64_t look_after(uint64_t rounds);

/* What those two have seen of one ratio. A look that has not been taken has no share. */
struct looks {
    struct evidence planned, latest;
};

/* The chance that noise alone gives any look so large an effect. */
double looks_chance(struct looks looks);

/* The ratio, with an interval that any look misses at this risk. */
struct estimate looks_bounds(struct looks looks, double risk);

/* `own`, narrowed to `other` unless that leaves out its estimate. */
struct estimate bounds_in_both(struct estimate other, struct estimate own);
