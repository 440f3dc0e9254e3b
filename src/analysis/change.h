/* How a measure differs between two conditions, from runs that are paired by round. */
#pragma once

#include "analysis/baseline.h"
#include "analysis/finding.h"

/* One workload's observations in the two, round by round. */
struct pairing {
    struct baseline *before;
    const struct observation **after;
    size_t rounds;
};

struct pairing pairing_new(struct arena *arena, size_t rounds);

struct change {
    struct measure
        measure;          /* its status and `running` are the worst of the values that were used */
    size_t rounds;        /* that have it in both. The others are left out */
    double before, after; /* means */
    struct estimate
        ratio; /* after / before, or the inverse if higher is better; unless a value was 0 */
    struct estimate difference;
    const double *logs;             /* of the ratio, in each of those rounds */
    const double *values;           /* after, in each of those */
    const uint32_t *positions;      /* of those in the pairing */
    struct estimate versus_default; /* in a variant: its ratio over that of the mix as it is */
    double alone_variance;          /* of the logarithms of one round's runs alone; 0 if unknown */
    struct doubts doubts;
    struct judgement judged; /* of a metric, or of the wall time of a workload that has none */
};

/* `hint` is where the observations most likely have the measure. */
struct change change_between(struct arena *arena, struct pairing pairing,
                             const struct measure *measure, size_t hint);

/* Of its ratio, allowing for the study's looks. */
struct evidence change_evidence(const struct results *results, const struct change *change);

/* Its ratio, with the interval that agrees with its finding if it has one. */
static inline struct estimate change_shown(const struct change *change)
{
    return change->judged.finding ? change->judged.bounds : change->ratio;
}
