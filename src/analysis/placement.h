/* Which workloads should share, two by two. */
#pragma once

#include "analysis/matrix.h"

enum objective {
    LEAST_ANTT,
    LEAST_MAX
};

enum {
    PAIRING_MOST_EXACT = 28 /* workloads */
};

struct pairing_choice {
    struct pair_list pairs;    /* none if the known cells allow no pairing */
    size_t alone;              /* the odd one out, or SIZE_MAX */
    double antt, max_slowdown; /* NaN without a pairing */
    double random_antt;        /* the mean over all pairings; NaN if a cell is unknown */
    /* The share of that which the pairing saves. Its interval allows for the choice. */
    struct estimate gain;
    struct pair_list barred; /* the pairs that were not considered, because they are in doubt */
    bool optimal;            /* for the cells as they are, all of which are known */
};

/* It uses only pairs whose slowdowns are known, by measurement or prediction, and not barred. */
struct pairing_choice pairing_choose(struct arena *arena, const struct matrix *matrix,
                                     enum objective objective);
