/*
 * Whether slowdowns, and the values that they come from, have changed between two studies.
 */
#pragma once

#include "analysis/differences.h"
#include "analysis/slowdown.h"

enum compared {
    COMPARED_SLOWDOWN,
    COMPARED_ALONE, /* the figure that the slowdown comes from */
    COMPARED_IN_MIX
};

struct slowdown_change {
    struct slowdown old, new;
    enum compared what;
    struct estimate ratio; /* new / old, turned so that more is worse */
    struct judgement judged;
    struct doubts doubts;
    enum answer answer; /* to the limit, if there is one */
};

struct comparison {
    const struct summary *old, *new;
    struct slowdown_change *changes; /* those of slowdowns first */
    size_t count, slowdown_count;
    size_t findings[FINDINGS];
    struct slowdowns only_old, only_new;
    struct difference *differences;
    size_t difference_count;
    struct warnings warnings;

    double margin;
    double limit;         /* the share by which each may get worse; NaN for none */
    const char *obstacle; /* why it cannot pass, whatever the figures; or NULL */
    enum answer answer;
};

struct comparison_rules {
    double margin, limit;
    bool slowdowns_only;
};

struct comparison comparison_of(struct arena *arena, const struct summary *old,
                                const struct summary *new, struct comparison_rules rules);

/* The number that is compared, in one of the studies. */
double compared_value(enum compared what, const struct change *change);
