/*
 * A workload's counts, process by process. Each exiting thread reports its own; other records say
 * which threads make up a process, and what it is called.
 */
#pragma once

#include "perf/counters.h"

struct process_counts {
    pid_t pid;
    const char *command;            /* NULL if its records were missed */
    const struct reading *readings; /* one for each entry of the layout */
};

struct per_process_reader {
    void *context;
    void (*take)(void *context, const struct process_counts *entry);
};

struct per_process;

/* Tries whether the kernel reports at all: from 5.13 until a fix in 6.19, it drops every report. */
bool per_process_check_kernel(struct error *err);

/*
 * `counters` are open per task on `pid`, which has yet to exec: one for each of `cpus`, because an
 * inherited event that follows its task to any CPU can have no ring. They must outlive this.
 * NULL on failure.
 */
struct per_process *per_process_open(const struct layout *layout, struct counters *const *counters,
                                     pid_t pid, struct cpuset cpus, struct error *err);
void per_process_close(struct per_process *per_process);

/* Readable when there is something to collect. */
int per_process_fd(const struct per_process *per_process);

/* Hands over each process that has ended, and of which nothing was missed. */
void per_process_collect(struct per_process *per_process, struct per_process_reader reader);

struct per_process_doubts {
    bool merged;  /* the first process includes others, who have not ended or were not followed */
    bool strayed; /* some left the CPUs, and one that came back was handed over as whole */
    bool dropped; /* one started a privileged program, whose work nothing counted */
    bool overran; /* some counting went on after the freeze, so the entries exceed the total */
};

/*
 * Hands over the rest, without counts. `total` is what the frozen counters read. The kernel gives
 * no report for the first thread, so the first process gets what the others leave.
 */
struct per_process_doubts per_process_finish(struct per_process *per_process,
                                             const struct reading *total,
                                             struct per_process_reader reader);
