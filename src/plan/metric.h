/* A metric is a number that a workload prints. This says how to find one. */
#pragma once

#include "base/text.h"

/* What to make of several values in one output. */
enum combination {
    COMBINE_LAST,
    COMBINE_SUM,
    COMBINE_MAX,
    COMBINE_GEOMEAN
};

struct metric {
    const char *name;
    const char *match,
        *json;              /* one may be NULL. With both, `match` is for output without the path */
    const char *file;       /* to read in place of the output, or NULL */
    const char *unit;       /* or NULL */
    const char *unit_match; /* finds the unit of the values that follow; or NULL */
    const char *unless;     /* finds a line that makes the value worthless; or NULL */
    enum combination combine;
    bool higher_is_better;
    bool optional;    /* if it is not printed, it is left out, and not null */
    bool is_exact;    /* it is a count, and was not rounded to its last digit */
    bool from_preset; /* the preset's reader finds it, by its name */
};

struct metrics {
    struct metric *at;
    size_t count;
    const char *preset; /* its name, or NULL */
    bool chosen;        /* by the user, if only as "none" */
};

/* Takes in one "NAME.FIELD=VALUE". A new name adds a metric. */
bool metrics_set(struct arena *arena, struct metrics *metrics, const char *text, struct error *err);

bool metrics_check(struct metrics metrics, struct error *err);
