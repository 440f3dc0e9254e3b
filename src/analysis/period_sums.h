/* Adds up what a workload did in some periods of a switchback, into the measures of one run. */
#pragma once

#include "analysis/observation.h"
#include "analysis/whole_run.h"

/* Which workload of which run. */
struct period_subject {
    const struct record *record;
    size_t workload;
};

struct period_sum {
    double work, wall_ns, cpu_wait_ns;
    double *values; /* as in a part. One that does not add up is weighted by its time */
};

struct period_sum period_sum_zero(struct arena *arena, struct period_subject subject);

/* Adds the part so many times, which may be less than 0. */
void period_sum_add(struct period_sum *sum, struct period_subject subject,
                    const struct period_part *part, double times);

/* As if it were a run of its own. With `has_progress`, the rate of that leads its measures. */
struct workload_record period_sum_record(struct arena *arena, struct period_subject subject,
                                         const struct period_sum *sum, bool has_progress);

/* The subject, while the workload `pacer` does all the work of its blocks in either condition. */
struct whole_run_sums {
    struct period_sum alone, mixed;
    struct block_noise alone_noise, mixed_noise;
};

struct whole_run_sums period_sums_over(struct arena *arena, struct period_subject subject,
                                       size_t pacer, const struct whole_run *run);
