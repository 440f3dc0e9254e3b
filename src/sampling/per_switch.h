/*
 * A workload's counts from switch to switch: a copy of its events, read each time a thread leaves a
 * CPU.
 */
#pragma once

#include "perf/layout.h"

struct switch_counts {
    pid_t pid, tid;
    uint32_t cpu;
    int64_t time_ns;                /* of its end, on the monotonic clock */
    const struct reading *readings; /* one for each entry of the layout */
};

struct per_switch;

/* `pid` has yet to exec. NULL on failure. */
struct per_switch *per_switch_open(const struct layout *layout, pid_t pid, struct cpuset cpus,
                                   bool descendants, struct error *err);
void per_switch_close(struct per_switch *per_switch);

/* Readable when there is much to collect. */
int per_switch_fd(const struct per_switch *per_switch);

/* False if some were lost; their counts are then in the thread's next record. */
bool per_switch_collect(struct per_switch *per_switch,
                        void (*take)(void *context, const struct switch_counts *counts),
                        void *context);
