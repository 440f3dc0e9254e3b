/* How a measure differs between two conditions, from runs that are paired by round. */
#pragma once

#include "analysis/inference.h"
#include "analysis/results.h"

enum effect {
    EFFECT_UNRESOLVED,
    EFFECT_UNJUDGED, /* it is not the victim */
    EFFECT_SLOWER,
    EFFECT_FASTER
};

static inline bool effect_is_shown(enum effect effect)
{
    return effect == EFFECT_SLOWER || effect == EFFECT_FASTER;
}

/* One workload's observations in the two, round by round. */
struct pairing {
    const struct observation **before, **after;
    size_t rounds;
};

struct change {
    struct measure
        measure;          /* its status and `running` are the worst of the values that were used */
    size_t rounds;        /* that have it in both. The others are left out */
    double before, after; /* means */
    struct estimate
        ratio; /* after / before, or the inverse if higher is better; unless a value was 0 */
    struct estimate difference;
    const double *logs;             /* of the ratio, in each of those rounds */
    const uint32_t *positions;      /* of those in the pairing */
    struct estimate versus_default; /* in a variant: its ratio over that of the mix as it is */
    struct doubts doubts;
    enum effect verdict; /* of a metric, or of the wall time of a workload that has none */
};

/* `hint` is where the observations most likely have the measure. */
struct change change_between(struct arena *arena, struct pairing pairing,
                             const struct measure *measure, size_t hint);
