/*
 * A workload's counts, process by process. Each exiting thread reports its own; other records say
 * which threads make up a process, and what it is called.
 */
#pragma once

#include "perf/counters.h"

struct census_entry {
    pid_t pid;
    const char *command;            /* NULL if its records were missed */
    const struct reading *readings; /* one for each entry of the layout */
};

struct census_reader {
    void *context;
    void (*take)(void *context, const struct census_entry *entry);
};

struct census;

/* Tries whether the kernel reports at all: from 5.13 until a fix in 6.19, it drops every report. */
bool census_check_kernel(struct error *err);

/*
 * `counters` are open per task on `pid`, which has yet to exec: one for each of `cpus`, because an
 * inherited event that follows its task to any CPU can have no ring. They must outlive the census.
 * NULL on failure.
 */
struct census *census_open(const struct layout *layout, struct counters *const *counters, pid_t pid,
                           struct cpuset cpus, struct error *err);
void census_close(struct census *census);

/* Readable when there is something to collect. */
int census_fd(const struct census *census);

/* Hands over each process that has ended, and of which nothing was missed. */
void census_collect(struct census *census, struct census_reader reader);

struct census_doubts {
    bool merged;  /* the first process includes others, who have not ended or were not followed */
    bool strayed; /* some left the CPUs, and one that came back was handed over as whole */
    bool dropped; /* one started a privileged program, whose work nothing counted */
    bool overran; /* some counting went on after the freeze, so the entries exceed the total */
};

/*
 * Hands over the rest, without counts. `total` is what the frozen counters read. The kernel gives
 * no report for the first thread, so the first process gets what the others leave.
 */
struct census_doubts census_finish(struct census *census, const struct reading *total,
                                   struct census_reader reader);
