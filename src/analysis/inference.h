/* From paired rounds to estimates with 95% intervals. docs/statistics.md gives the formulas. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

#define RISK 0.05

/* NaN where the data does not give one: the interval needs two rounds. */
struct estimate {
    double value, low, high;
};

#define NO_ESTIMATE ((struct estimate){__builtin_nan(""), __builtin_nan(""), __builtin_nan("")})

/* In a switchback, the blocks of a round show the standard error of that round's own value. */
struct inner_noise {
    double error;              /* of one round, in the mean */
    size_t degrees_of_freedom; /* of all rounds; 0 if there is no such error */
};

/* That of a sum, if its parts err together at their worst. */
struct inner_noise inner_noise_plus(struct inner_noise sum, struct inner_noise part, double weight);

/* A value for each round. */
struct sample {
    const double *values;
    size_t count;
    const uint32_t *repetitions; /* which one each is from, numbered from 0; NULL if there is one */
    double rounding; /* how far the rounding of printed numbers may have moved their mean */
    struct inner_noise inner;
};

struct estimate estimate_mean(struct sample sample);

/* From terms whose mean is its logarithm. */
struct estimate estimate_ratio(struct sample logs);

/* What some rounds say of the logarithm of a ratio. */
struct evidence {
    size_t rounds;
    double mean, error;
    size_t degrees_of_freedom; /* degrees of it; 0 if the error is unknown */
    double share;              /* of any risk, which this look at the data may spend */
    double rounding; /* as in a sample. Unlike the error, it does not shrink with more rounds */
};

/* The rounds are taken to vary by no less than `least_variance`, or than their rounding does. */
struct evidence evidence_of(struct sample sample, double least_variance);

/* With only the noise that the rounding does not explain. */
struct evidence evidence_beyond_rounding(struct evidence evidence);

/* As evidence_of, but even a lone repetition is taken to differ from those that were never made. */
struct evidence evidence_across_studies(struct sample sample, double least_variance);

/* A switchback's only run covers just that run. Runs differ by at least as much again. */
struct evidence evidence_across_runs(struct evidence evidence);

/* The mean of values that may be skewed, as times are, with bounds that miss at this risk. */
struct estimate bounds_of_mean(struct sample sample, double risk);

/* The chance of a mean so far from 0 if there were no effect, allowing for the other looks. */
double evidence_chance(struct evidence evidence);

/* How far from the mean an interval reaches that misses the truth at this risk; or NaN. */
double evidence_reach(struct evidence evidence, double risk);

/* Of `after` over `before`, from independent rounds, by Welch's method. */
struct evidence evidence_of_change(struct evidence before, struct evidence after);

/* The ratio, with an interval that misses the truth at this risk. */
struct estimate evidence_bounds(struct evidence evidence, double risk);

struct mix_metrics {
    struct estimate stp, antt, harmonic_speedup, fairness, max_slowdown;
};

/* `logs` has the terms of each workload's slowdown, all from the same rounds. */
struct mix_metrics metrics_of_mix(const struct sample *logs, size_t workloads);

/* The same estimates, with the intervals that follow if the slowdowns lie within their `bounds`. */
struct mix_metrics metrics_within(struct mix_metrics metrics, const struct estimate *bounds,
                                  size_t workloads);

enum {
    MIX_METRICS = 5
};

struct named_metric {
    const char *key, *label;
    struct estimate estimate;
};

struct named_metric mix_metric(const struct mix_metrics *metrics, size_t index);
