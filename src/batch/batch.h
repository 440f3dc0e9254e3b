/* A list of jobs, while it runs: which comes next, and storing each as it ends. */
#pragma once

#include "batch/job_list.h"
#include "batch/stored_jobs.h"
#include "study/journal.h"

struct batch {
    struct plan *plan;
    struct workload model;
    struct arena *lanes; /* for the job that each has */
    bool dry_run;
    struct job_list list;
    uint64_t listed; /* jobs that have been read */
    struct stored_jobs stored;
    uint64_t spare_index;   /* past those of the list, and maybe not taken */
    const char *dir;        /* where the jobs run, or NULL if that is not known */
    struct journal journal; /* its `fd` is -1 if nothing is stored */
    int64_t synced_ns;
    struct job_totals totals;
    struct error error; /* why a job could not be read or stored, if it has a status */
};

/* Gives the checked plan a workload for each lane. Close it after a failure too. */
bool batch_open(struct arena *arena, struct plan *plan, bool dry_run, struct batch *batch,
                struct error *err);
void batch_close(struct batch *batch);

/* Makes the lane's workload the next job that has yet to succeed. False if there is none. */
bool batch_next(struct batch *batch, size_t lane);

/* Counts a job, gives other records the totals, and stores it. */
void batch_take(struct batch *batch, struct record *record, const struct setting *setting);
