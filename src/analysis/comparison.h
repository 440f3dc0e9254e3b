/* Whether slowdowns have changed from one study to another. */
#pragma once

#include "analysis/differences.h"
#include "analysis/slowdown.h"

struct slowdown_change {
    struct slowdown old, new;
    struct estimate ratio; /* new / old */
    struct judgement judged;
    struct doubts doubts;
    enum answer answer; /* to the limit, if there is one */
};

struct comparison {
    const struct summary *old, *new;
    struct slowdown_change *changes;
    size_t count;
    size_t findings[FINDINGS];
    struct slowdowns only_old, only_new;
    struct difference *differences;
    size_t difference_count;
    struct warnings warnings;

    double margin;
    double limit;         /* the share by which a slowdown may rise; NaN for none */
    const char *obstacle; /* why it cannot pass, whatever the figures; or NULL */
    enum answer answer;
};

struct comparison comparison_of(struct arena *arena, const struct summary *old,
                                const struct summary *new, double margin, double limit);
