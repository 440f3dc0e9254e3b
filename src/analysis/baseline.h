/* What a workload in a mix is compared with: its runs alone in that round, attempt and host. */
#pragma once

#include "analysis/results.h"

struct weighted {
    const struct observation *observation;
    double weight;
};

struct baseline {
    struct weighted *at;
    size_t count;
    struct doubts doubts;
};

/* Whether it is a mix that succeeded, and has all its baselines. */
bool trial_is_whole(const struct results *results, const struct trial_result *trial);

/* Of a member of a whole mix. Runs that are nearer to the mix in time weigh more. */
struct baseline baseline_of(struct arena *arena, const struct results *results,
                            const struct trial_result *trial, size_t member);

struct baseline baseline_from(struct arena *arena, const struct observation *observation);
