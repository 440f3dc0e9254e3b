/*
 * How much of the workloads' CPUs went to others: what is left of the time after idleness and this
 * run's own processes, plus what the hypervisor took. Workloads whose CPUs overlap share a figure.
 */
#pragma once

#include "run/state/run.h"

/* Both follow a read of the counters. */
void other_load_mark(struct run *run, enum span span);
void other_load_measure(struct run *run, enum span span);

/* The same for one job of a queue, over its own life. */
void other_load_mark_job(struct run *run, struct member *member);
void other_load_measure_job(struct run *run, struct member *member);

/* After that: gives the figure to each workload of a record that has its other measures. */
void other_load_fill_in(const struct run *run, struct record *record, enum span span);

/* Whether the figure is great, and that load took time from the workload. */
bool other_load_crowds(const struct member *member, const struct workload_record *w,
                       enum span span);
