/*
 * The earliest sign of a thread's end. SIGCHLD comes only after a process's memory is freed, which
 * takes 100 ms a gigabyte; a mapped event that is not inherited hangs up before that, and its ring
 * holds the kernel's own times for the exec and the end.
 *
 * It hangs up for other reasons too: one thread may end while others go on, and the kernel
 * detaches all events at a privileged exec. So a hang-up is a hint to confirm.
 */
#pragma once

#include "sampling/ring.h"

struct thread_times {
    int64_t exec_ns;  /* of the first exec; UNKNOWN before it, or if it has left the ring */
    int64_t end_ns;   /* UNKNOWN until the hang-up */
    bool cut_at_exec; /* the end was no exit: the kernel detached every event at an exec */
};

/* Poll ring->fd for no events: POLLHUP needs no asking. */
bool exit_watch_open(struct ring *ring, pid_t tid);

/* Without `seek_exec`, only the newest records are read, and `exec_ns` is UNKNOWN. */
struct thread_times exit_watch_read(const struct ring *ring, bool seek_exec);

/* False only if the thread has surely started no other thread or process. */
bool exit_watch_may_have_forked(const struct ring *ring);

/* Another ring, whose descriptor can be read once the thread has started one, or has ended. */
bool fork_watch_open(struct ring *ring, pid_t tid);
