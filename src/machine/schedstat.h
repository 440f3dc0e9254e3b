/* How long a group of processes has run and waited, as the scheduler counts it for each thread. */
#pragma once

#include "machine/process.h"

/* The kernel forgets a thread when it ends. This keeps what was last seen of it. */
struct schedstat {
    struct thread_schedule *threads; /* by their IDs */
    size_t count;
    struct sched_times ended;
    int64_t read_ns; /* when the latest reading began */
    /*
     * A wait is counted when it ends. At least this much of one belongs before an earlier reading.
     */
    int64_t late_ns;
    int fd; /* of a process that had one thread, which is then read cheaply; or -1 */
};

#define NO_SCHEDSTAT ((struct schedstat){.fd = -1})

/* The sum over all threads that it has seen. Zeros if the kernel keeps no such statistics. */
struct sched_times schedstat_read(struct schedstat *schedstat, struct pids processes);
void schedstat_close(struct schedstat *schedstat);
