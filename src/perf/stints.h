/*
 * A workload's counts, stint by stint: a copy of its events, read each time a thread leaves a CPU.
 */
#pragma once

#include "perf/layout.h"

struct stint {
    pid_t pid, tid;
    uint32_t cpu;
    int64_t time_ns;                /* of its end, on the monotonic clock */
    const struct reading *readings; /* one for each entry of the layout */
};

struct stints;

/* `pid` has yet to exec. NULL on failure. */
struct stints *stints_open(const struct layout *layout, pid_t pid, struct cpuset cpus,
                           bool descendants, struct error *err);
void stints_close(struct stints *stints);

/* Readable when there is much to collect. */
int stints_fd(const struct stints *stints);

/* False if some were lost; their counts are then in the thread's next stint. */
bool stints_collect(struct stints *stints, void (*take)(void *context, const struct stint *stint),
                    void *context);
