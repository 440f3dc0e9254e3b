/* What each thread of some processes has done between two looks at /proc. It needs no privilege. */
#pragma once

#include "base/cpuset.h"
#include "base/map.h"
#include "machine/process.h"

struct census_thread {
    pid_t tid, pid;
    struct process status; /* with the CPU that it last had, or waits for */

    /* Since the last look. A wait that is not over counts too, once it has outlasted a look. */
    struct sched_times gained;
    /* For a process's first thread: the CPU time of threads and children that came and went. */
    int64_t unseen_ns;

    /* What it takes to work those out. */
    struct sched_times kernels; /* the kernel's totals */
    int64_t advance_ns;         /* of its present wait, which it has counted before the kernel */
    int64_t room_ns;            /* the time since it was first seen that nothing has filled */
    int64_t process_ns;         /* the process's CPU time, with its children that were reaped */
    int64_t balance_ns;         /* of that, what has not been counted yet */
};

/* Ready for use when zeroed. */
struct census {
    struct arena arena;
    struct census_thread *threads;
    size_t count;
    struct map positions; /* by their ids, from 1 */
    int64_t taken_ns;     /* when the latest look began */
    uint64_t taken_ticks; /* the same, as /proc gives the start of a process */
    int64_t span_ns;      /* since the one before; 0 after the first, in which nothing is gained */
};

void census_take(struct census *census, struct pids processes);
void census_free(struct census *census);

bool census_has(const struct census *census, pid_t tid);

/* What all its threads have gained, with the unseen time. */
struct sched_times census_gain(const struct census *census);
