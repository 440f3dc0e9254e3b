/* The periods of a switchback, as plain data. docs/results.md describes each field. */
#pragma once

#include "base/emit.h"
#include "record/fields.h"
#include "record/measure.h"

/* The first quarters of a period are its washout, and the others are measured. */
enum {
    QUARTERS = 4,
    WASHOUT_QUARTERS = 2
};

/* Some progress, and the time that the workload had for it. */
struct stretch {
    double progress;
    int64_t wall_ns;
};

/* What one workload did in one period. The fields below `quarters` leave out the washout. */
struct period_part {
    bool ran;               /* otherwise it was paused, and the rest is blank */
    double progress_before; /* in all its lives */
    struct stretch quarters[QUARTERS];
    int64_t cpu_ns;
    int64_t cpu_wait_ns; /* or UNKNOWN */
    double *values; /* its counters and then its measures, in the order of its record; or NaN */
    size_t value_count;
    double other_load; /* NaN if it was not measured */
    bool is_crowded;   /* that load took time from it */
};

/* In place of a workload's position, for the period in which none is paused. */
#define ALL_TOGETHER SIZE_MAX

struct period {
    size_t alone; /* the position of the workload that ran alone, or ALL_TOGETHER */
    int64_t start_ns;
    struct period_part *parts; /* one for each workload */
};

/* One period for each measured workload alone and one for all together, in the order of time. */
struct period_block {
    int64_t period_ns;
    struct period *periods;
    size_t count;
    bool is_long; /* its periods are longer than those around it, as a check on those */
};

/* How the work of one workload is counted. */
struct progress_record {
    const char *source;   /* "io", or an event; NULL unless the workload is measured */
    const char *unit;     /* "B", "ns", or "" for a plain count */
    double of_completion; /* the mean progress of those that it made; or NaN */
};

#define PROGRESS_BY_IO "io"

/* The measure that gives a switchback's slowdowns. */
struct measure progress_measure(const char *unit, double rate);

struct switchback_record {
    struct progress_record *progress; /* one for each workload */
    size_t workloads;
    struct period_block *blocks;
    size_t count;
};

/* The block has one for ALL_TOGETHER, and for each workload that is measured. */
const struct period *block_period(const struct period_block *block, size_t alone);

/* The sum of its quarters from `first` on. */
struct stretch part_stretch(const struct period_part *part, size_t first);

/* In progress a second. NaN if it had no time. */
double stretch_rate(struct stretch stretch);

/* The same for a part, after its washout. */
double part_rate(const struct period_part *part);

const struct period_part *block_part(const struct period_block *block, size_t alone,
                                     size_t workload);

/* These are for a workload that is measured. Its slowdown may be 0, infinite or NaN. */
double block_slowdown(const struct period_block *block, size_t workload);
bool block_falls_between_starts(const struct period_block *block, size_t workload);
bool block_is_crowded(const struct period_block *block, size_t workload);

/* All the progress that it made in the block, its washouts too. */
double block_progress(const struct period_block *block, size_t workload);

/* That of the last block that is no long block; 0 if there is none. */
int64_t switchback_period_ns(const struct switchback_record *switchback);

/* These write and read the fields of an object that the caller has opened, or found. */
void switchback_emit(struct emitter *json, const struct switchback_record *switchback);
struct switchback_record switchback_parse(struct parser *p, const json_t *object, size_t workloads);
