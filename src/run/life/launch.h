/* Gives workloads their processes and counters, and lets them go. */
#pragma once

#include "run/state/run.h"

/* Readies all that start the run, and holds them at the gate. No workload runs yet. */
bool launch_prepare(struct run *run, struct error *err);

/* Releases those that the others wait for; or everyone, if there are none. */
void launch_begin(struct run *run);

/* Releases the others, once those are ready. */
void launch_when_ready(struct run *run);

/* With no CPU of its own, the supervisor reaps and restarts a workload at that one's cost alone. */
void launch_take_cpu(const struct run *run, const struct member *member);

/* Starts one workload at once: a restart, or a queue's next job. A failure ends the run. */
void launch_now(struct run *run, struct member *member);

/* Closes all that the present life has open, but for its kill_on_exit. */
void launch_unequip(struct run *run, struct member *member);

/* After its last life: waits a little for the rest of its output. */
void launch_finish_output(struct run *run, struct member *member);
