/* How a measure differs between two conditions, from runs that are paired by round. */
#pragma once

#include "analysis/baseline.h"
#include "analysis/finding.h"
#include "analysis/terms.h"

/* One workload's observations in the two, round by round. */
struct pairing {
    struct baseline *before;
    const struct observation **after;
    size_t rounds;
    const uint32_t *repetitions; /* as in a sample */
};

/* For the runs of one mix, with the observations still to fill in. */
struct pairing pairing_new(struct arena *arena, struct trial_results trials);

/* The measure in the two conditions, in each of some rounds. */
struct paired_values {
    struct weighted_value *before, *after;
    uint32_t *repetitions; /* as in a sample */
    size_t count;
};

/* What the blocks of a switchback show of a change's noise. */
struct change_noise {
    struct inner_noise before, after, log_ratio;
};

struct change {
    struct measure
        measure;   /* its status and `running` are the worst of the values that were used */
    size_t rounds; /* that have it in both. The others are left out */
    struct paired_values paired;
    double before, after; /* the means of those */
    struct estimate
        ratio; /* after / before, or the inverse if higher is better; unless a value was 0 */
    struct estimate difference;
    struct sample terms;       /* of the ratio's logarithm; none without a ratio */
    struct sample own_values;  /* the terms of the mean after, which copies do not pool */
    const uint32_t *positions; /* of those in the pairing */
    double alone_variance;     /* of the logarithms of one round's runs alone; 0 if unknown */
    struct change_noise noise;
    struct doubts doubts;
    const struct change *pooled_with; /* that of an earlier copy of the workload, or NULL */
    /* Only a metric gets a finding, or the wall time of a workload that has none. */
    struct judgement judged;
};

/* `hint` is where the observations most likely have the measure. */
struct change change_between(struct arena *arena, struct pairing pairing,
                             const struct measure *measure, size_t hint);

/* Gives the changes of copies, all of which have the same rounds, their common estimates. */
void changes_pool(struct arena *arena, struct change *const *copies, size_t count);

/* Its ratio within one of its rounds, counted from 0; NaN if it has no ratio. */
double change_in_round(const struct change *change, size_t round);

/* Its ratio in just one repetition. */
struct estimate change_in_repetition(const struct change *change, uint32_t repetition);

/* One of its ratios as after over before, whichever is better. */
static inline struct estimate change_quotient(const struct change *change, struct estimate ratio)
{
    return change->measure.higher_is_better
               ? (struct estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low}
               : ratio;
}

/* Its ratio with the one interval that people see. That agrees with its finding, or its limit. */
static inline struct estimate change_shown(const struct change *change)
{
    return change->judged.bounds.value > 0 ? change->judged.bounds : change->ratio;
}
