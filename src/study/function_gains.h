/* Which functions pay: a mix and its baselines, sampled apart from the timed rounds. */
#pragma once

#include "profile/profile.h"
#include "run/supervisor.h"

/* One sampled run. */
struct sampled_run {
    int fd;
    struct recorder *recorder;
    struct profile *profile;

    size_t count; /* of workloads */
    double *wall_ns;
    double *busiest; /* of a mix: each service's greatest share of a CPU in the baselines so far */
    double *cpu_ns;  /* for each workload: of one completion, or of its budget */
    double *kernel_shares; /* of that */
};

/* Sets the plan to sample. Close it after a failure too. */
bool sampled_run_begin(struct arena *arena, struct plan *plan, struct sampled_run *run,
                       struct error *err);
void sampled_run_note_times(struct sampled_run *run, const struct record *record);
bool sampled_run_read(struct sampled_run *run, struct error *err);
void sampled_run_close(struct sampled_run *run);

/* Adds the functions that gained most over `solo`, whose workloads have these `slots` in the mix. A
 * service is compared where it was busiest, for one completion of that baseline's workload. */
void sampled_run_compare(struct arena *arena, const struct sampled_run *solo,
                         const struct sampled_run *mix, const uint32_t *slots,
                         struct function_gains *found);

/* What limits the profile of a run that was read. */
void sampled_run_add_warnings(struct arena *arena, const struct sampled_run *run,
                              struct warnings *warnings);
