/*
 * Makes the run of a switchback look like a mix with its own runs alone, so that the rest of the
 * analysis need not know of periods.
 */
#pragma once

#include "analysis/observation.h"
#include "analysis/whole_run.h"

/* One period, as if it were a run. It has the observations of those that were not paused. */
struct period_result {
    struct trial_result run;
    int32_t mix; /* in whose run it lies, even if it is a period alone */
    size_t block;
    int64_t start_ns;
    enum block_use *uses; /* one for each observation */
};

/* Blank for a workload that is not measured. */
struct switched_workload {
    struct trial_result alone; /* its whole run, as it would have been, with the services */
    struct whole_run whole;
    const char *progress;      /* what counts its work */
    double work_of_completion; /* NaN if it never finished */
};

struct switchback_result {
    struct switched_workload *workloads; /* one for each member of the mix */
    struct period_result *periods;
    size_t period_count;
    int64_t period_ns;  /* at the end */
    int64_t longest_ns; /* of all periods, those of long blocks too */
    size_t blocks;      /* that count for any workload */
    size_t disturbed;   /* the blocks that other load has spoilt for any */
};

/* `trial` is what trial_observe has made of the record, which has a switchback. */
void switchback_observe(struct catalogue *catalogue, const struct record *record,
                        struct trial_result *trial);

static inline int64_t washout_of(int64_t period_ns)
{
    return period_ns * WASHOUT_QUARTERS / QUARTERS;
}
