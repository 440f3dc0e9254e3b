/* A layout, opened on one thread or one CPU. */
#pragma once

#include "perf/layout.h"

struct counting {
    bool from_exec;   /* start at the target's next exec; otherwise at once */
    bool descendants; /* follow the threads and processes that it starts */
    bool per_task;    /* have each of those report its own counts as it exits */
};

struct counters;

/* NULL on failure, with errno as the kernel gave it. */
struct counters *counters_open(const struct layout *layout, struct perf_target target,
                               struct counting counting, struct error *err);

/* With no events: only the clock that `per_task` adds. */
struct counters *counters_open_clock(struct perf_target target, struct counting counting,
                                     struct error *err);
void counters_close(struct counters *counters);

enum patience {
    READ_AT_ONCE, /* fail if the group is in flux */
    READ_WAITING, /* wait until it is not */
    READ_LAST,    /* the same, but stop the counting first: nothing is gained during the wait */
};

/* Takes a new reading of every event. Only READ_AT_ONCE can fail. */
bool counters_read(struct counters *counters, enum patience patience);

/*
 * Stops the counting for good; but for a task that is being forked just then. The kernel copies the
 * state of its parent's event before it takes the lock, so it may be born counting.
 */
void counters_freeze(struct counters *counters);

/* From the latest read: a reading for each entry of the layout. */
const struct reading *counters_readings(const struct counters *counters);

/* From the latest read: how long the target has been on a CPU, or UNKNOWN with no events. */
int64_t counters_cpu_ns(const struct counters *counters);

/* From the latest read, with `per_task`: how much of that time it was where these count. */
uint64_t counters_present_ns(const struct counters *counters);

/* False if a read may be wrong while the tasks run: with `per_task`, before Linux 6.12. */
bool counters_are_steady(const struct counters *counters);

/* The descriptor of an entry, or -1. With `per_task`, one past the last is the clock. */
int counters_fd(const struct counters *counters, size_t entry);
