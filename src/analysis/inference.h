/* From paired rounds to estimates with 95% intervals. docs/studies.md gives the formulas. */
#pragma once

#include "base/arena.h"

#define RISK 0.05

/* NaN where the data does not give one: the interval needs two rounds. */
struct estimate {
    double value, low, high;
};

#define NO_ESTIMATE ((struct estimate){__builtin_nan(""), __builtin_nan(""), __builtin_nan("")})

/* The mean of differences. */
struct estimate estimate_mean(const double *values, size_t count);

/* The geometric mean, from the logarithms of ratios. */
struct estimate estimate_ratio(const double *logs, size_t count);

/* What some rounds say of the logarithm of a ratio. */
struct evidence {
    size_t rounds;
    double mean, error;
    size_t freedom; /* degrees of it; 0 if the error is unknown */
    double share;   /* of any risk, which this look at the data may spend */
};

/* The rounds are taken to vary by no less than `least_variance`. */
struct evidence evidence_of(const double *logs, size_t count, double least_variance);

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

/* `logs[w][r]` is the logarithm of workload w's slowdown in round r. */
struct mix_metrics metrics_of_mix(const double *const *logs, size_t workloads, size_t rounds);

enum {
    MIX_METRICS = 5
};

struct named_metric {
    const char *key, *label;
    struct estimate estimate;
};

struct named_metric mix_metric(const struct mix_metrics *metrics, size_t index);
