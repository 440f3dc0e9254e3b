/* How a measure differs between two conditions, from runs that are paired by round. */
#pragma once

#include "analysis/inference.h"
#include "analysis/results.h"

/* One workload's observations in the two, round by round. */
struct pairing {
    const struct observation **before, **after;
    size_t rounds;
};

struct change {
    struct measure
        measure;           /* its status and `running` are the worst of the values that were used */
    size_t rounds;         /* that have it in both. The others are left out */
    double before, after;  /* means */
    struct estimate ratio; /* after / before, unless a value was 0 */
    struct estimate difference;
    const double *logs; /* of the ratio, in each of those rounds */
    struct doubts doubts;
};

/* Of the measure at `position` in the first observation after. */
struct change change_between(struct arena *arena, struct pairing pairing, size_t position);
