/*
 * A measure is a named number of one workload in one run. Analysis knows no other kind of number.
 */
#pragma once

#include "base/text.h"
#include "perf/count.h"

enum measure_kind {
    MEASURE_WALL,
    MEASURE_CPU,
    MEASURE_COUNTER,
    MEASURE_METRIC,
    MEASURE_DERIVED, /* one counter over another, or over the wall time */
    MEASURE_OTHER
};

struct measure {
    const char *name;
    const char *unit; /* "ns", "B", "" for a plain number, or what a metric names */
    enum measure_kind kind;
    double value;   /* NaN if there is none */
    double running; /* the share of the time for which it was counted */
    enum count_status status;
    const char *reason; /* why there is no value, or NULL */

    bool higher_is_better;
    bool is_progress;  /* the rate at which a workload of a switchback does its work */
    bool leads;        /* it stands for all, though another metric comes before it */
    double resolution; /* of a printed number: what its last digit is worth. 0 if it is exact */
    double weight;     /* of this value in a mean over runs; 0 stands for 1 */

    const char *modes; /* of a counter, or of those that it is derived from; otherwise NULL */

    /* A counter's value times this factor is in that unit. */
    double factor;
    const char *factor_unit;
};

struct counts {
    struct count *at;
    size_t count;
};

struct measures {
    struct measure *at;
    size_t count;
};

/* The position of the one that stands for all: the leading or first metric, or the wall time. */
size_t measures_primary(struct measures measures);

/*
 * Whether two values of a metric, of which only one has a resolution, differ by a prefix like k.
 * They were then read by different rules.
 */
bool metric_changed_scale(double a, double a_resolution, double b, double b_resolution);

/*
 * A rate is averaged over time, and anything else over completions. So the mean of a throughput is
 * all the work over all the time. `unit` may be NULL.
 */
bool measure_is_rate(bool higher_is_better, const char *unit);

/* Whether its slowdown is that of the time for the same work. */
static inline bool measure_is_of_time(const struct measure *measure)
{
    return measure->kind == MEASURE_WALL || measure->is_progress;
}

/* Whether twice the work gives twice as much of it. A rate, a ratio or a level stays as it is. */
bool measure_adds_up(const struct measure *measure);

/* Whether it is time stalled or throttled in a cgroup, or bytes from or to storage. */
bool measure_is_of_resource(const struct measure *measure);

/* Most workloads use no storage, and the tables of a run leave that out. */
static inline bool measure_is_shown(const struct measure *measure)
{
    return !measure_is_of_resource(measure) || !same(measure->unit, "B") || measure->value != 0;
}

/* One that has no value if `value` is UNKNOWN. */
struct measure measure_of_known(const char *name, const char *unit, int64_t value);

/* A count that covers only part of the time, and was not scaled, has no value as a measure. */
struct measure measure_of_count(const struct count *count);
