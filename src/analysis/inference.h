/* From paired rounds to estimates with 95% intervals. docs/studies.md gives the formulas. */
#pragma once

#include "base/arena.h"

/* NaN where the data does not give one: the interval needs two rounds. */
struct estimate {
    double value, low, high;
};

#define NO_ESTIMATE ((struct estimate){__builtin_nan(""), __builtin_nan(""), __builtin_nan("")})

/* The mean of differences. */
struct estimate estimate_mean(const double *values, size_t count);

/* The geometric mean, from the logarithms of ratios. */
struct estimate estimate_ratio(const double *logs, size_t count);

/* The chance of a mean so far from 0 if there were no effect; 1 with fewer than two. */
double chance_of_no_effect(const double *logs, size_t count);

/* Holm's method: marks effects so that, with 95% confidence, not one of them is false. */
void mark_real_effects(const double *chances, size_t count, bool *real);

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
