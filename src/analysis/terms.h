/* Means and their ratios, as a term for each round. */
#pragma once

#include <stddef.h>

#include "analysis/inference.h"

/* A rate weighs as much as the time that it covers. Any other value weighs 1. */
struct weighted_value {
    double value, weight;
    double resolution; /* as in a measure */
};

/* How far rounding may have moved the logarithm of a value above 0. */
double rounding_of_log(double value, double resolution);

/* Its weight is the sum of theirs. */
struct weighted_value weighted_mean(const struct weighted_value *values, size_t count);

/*
 * These two turn a statistic into a plain mean: they give a term for each round, such that the mean
 * of the terms is the statistic, and their spread gives its error. That is the delta method.
 */

struct sample terms_of_mean(struct arena *arena, const struct weighted_value *values, size_t count,
                            const uint32_t *repetitions);

/* Of the logarithm of one mean over another. All values are above 0; `below` may be NULL for 1. */
struct sample terms_of_log_ratio(struct arena *arena, const struct weighted_value *above,
                                 const struct weighted_value *below, size_t count,
                                 const uint32_t *repetitions);
