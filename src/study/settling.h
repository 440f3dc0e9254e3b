/* Whether the figures of a service's client have stopped changing from one run to the next. */
#pragma once

#include "record/record.h"

/* One figure in each run so far, turned so that lower is better. */
struct trend {
    const char *name;
    double *logarithms;
    size_t count;
    bool leads;
};

/* Ready for use when zeroed. */
struct settling {
    struct trend *trends;
    size_t trend_count;
    size_t runs;
    int64_t spent_ns;
    bool was_busy; /* the services were, in one of those runs */
};

/* The record is of a run of the client, which comes first, with only the services. */
void settling_add(struct arena *arena, struct settling *settling, const struct record *record);

enum warmth {
    WARMTH_RISING,
    WARMTH_SETTLED,
    WARMTH_NEVER /* the bound has come */
};

/* It is rising until there have been `least_runs`. */
enum warmth settling_judge(const struct settling *settling, uint64_t least_runs);

/* The share of one CPU that it has used; or NaN. */
double cpus_used_by(const struct workload_record *w);

/* The sum of that over the services of this run. */
double services_busyness(const struct record *record);
