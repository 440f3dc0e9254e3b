/* How long a group of processes has run and waited, as the scheduler counts it for each thread. */
#pragma once

#include "machine/exit_log.h"

/* The kernel forgets a thread when it ends. This keeps what was last known of it. */
struct schedstat {
    struct thread_schedule *threads; /* by their IDs */
    size_t count;
    struct sched_times ended;
    int64_t unbooked_ns;   /* CPU time that `ended` may lack, of threads whose waits it has */
    struct exit_log *log;  /* NULL, or where its threads and descendants appear when they end */
    uint64_t log_position; /* up to which it has gone through that */
    int64_t looked_ns;     /* when the latest look began, or 0 */
    int64_t lost_ns;       /* when a look last found that a thread had gone */
    int64_t read_ns;       /* when the latest reading began */
    /*
     * A wait is counted when it ends. At least this much of one belongs before an earlier reading.
     */
    int64_t late_ns;
    bool has_newcomers; /* processes may join it that have run before */
    int fd;             /* of a process that had one thread, which is then read cheaply; or -1 */
};

#define NO_SCHEDSTAT ((struct schedstat){.fd = -1})

/* Notes what the threads of these processes have got to, before they can end. */
void schedstat_look(struct schedstat *schedstat, struct pids processes);

/* A look, and then the sum over all threads that it has seen. Zeros if the kernel keeps none. */
struct sched_times schedstat_read(struct schedstat *schedstat, struct pids processes);

/* The processes that the latest look found. */
struct pids schedstat_processes(struct arena *arena, const struct schedstat *schedstat);

void schedstat_close(struct schedstat *schedstat);
