/*
 * How much of the workloads' CPUs went to others: what is left of the time after idleness and this
 * run's own processes, plus what the hypervisor took. Workloads whose CPUs overlap share a figure.
 */
#pragma once

#include "run/state/run.h"

/* Both follow a read of the counters. */
void other_load_mark(struct run *run);
void other_load_measure(struct run *run);

/* The same for one job of a queue, over its own life. */
void other_load_mark_job(struct run *run, struct member *member);
void other_load_measure_job(struct run *run, struct member *member);
