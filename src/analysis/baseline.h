/* What a workload in a mix is compared with: its runs alone in that round, attempt and host. */
#pragma once

#include "analysis/results.h"
#include "analysis/terms.h"
#include "base/stats.h"

struct weighted {
    const struct observation *observation;
    double weight;
};

struct baseline {
    struct weighted *at;
    size_t count;
    struct doubts doubts;
};

/* Whether it is a mix that succeeded, and has all the baselines that it was to have. */
bool trial_is_whole(const struct results *results, const struct trial_result *trial);

/* Of a member of a whole mix. Runs that are nearer to the mix in time weigh more. It is empty if
 * the mix lacks baselines. */
struct baseline baseline_of(struct arena *arena, const struct results *results,
                            const struct trial_result *trial, size_t member);

struct baseline baseline_from(struct arena *arena, const struct observation *observation);

/* One measure over those runs of a baseline that have it. */
struct baseline_level {
    struct weighted_value mean; /* it weighs as one run does */
    double running;
    bool positive;
    struct moments logs;
    struct measure_noise noise; /* a switchback has only one */
};

struct baseline_level baseline_level(struct baseline baseline, const struct measure *wanted,
                                     size_t hint);
