/* Whether one value of a search keeps the limits. */
#pragma once

#include "analysis/summary.h"

enum {
    LEAST_FRESH_RUNS = 3 /* unless a study has more rounds */
};

/* What the runs show of one value of the parameter. */
struct search_value {
    const char *text;
    const struct mix_summary *mix; /* NULL until it has a whole run */
    const char *failure;           /* why a run with this value failed, or NULL */
    struct check **checks;         /* of all limits in its mix */
    size_t check_count;
    size_t fresh_runs;    /* were made to confirm it, after the others had led to it */
    const char *obstacle; /* why no number of runs would let it hold, or NULL */
    enum answer answer;

    /* Its room is the logarithm of how far it keeps the tightest limit: below 0 if it does not. */
    double room;
    double noise; /* the standard deviation of that in one run; NaN if unknown */
};

/* The others that a value shares the risk of a wrong answer with. */
struct rivals {
    size_t earlier_values; /* of its track, whose fresh runs began before its own */
    size_t tracks;         /* its own too */
};

/* Finds its checks among those of the summary, and from them its room. */
void value_take_mix(struct arena *arena, const struct summary *summary, struct search_value *value,
                    const struct mix_summary *mix);

/* Gives it its answer. Each of its checks then holds only if the fresh runs show that. */
void value_judge(const struct results *results, struct search_value *value, struct rivals rivals);

/* NULL if it has none. */
const struct trial_result *value_first_fresh_run(const struct search_value *value);

/* The risk at which the first value of a search is confirmed after so many fresh runs. */
double search_first_risk(uint64_t fresh_runs);

static inline bool value_is_tried(const struct search_value *value)
{
    return value->mix || value->failure;
}

static inline size_t value_runs(const struct search_value *value)
{
    return value->mix ? value->mix->trials.count : 0;
}

/* Of several copies of a workload, that of the one which keeps the limit least. Or NULL. */
const struct check *value_check(const struct search_value *value,
                                const struct requirement *requirement);
