/*
 * The last figures of every thread that ends, which /proc forgets at once. The kernel sends them
 * (as "taskstats") only to root outside any container, and says whose they are since Linux 5.19.
 */
#pragma once

#include "base/cpuset.h"
#include "machine/process.h"

struct ended_thread {
    pid_t tid, process, parent;
    struct sched_times times;
    int64_t unbooked_ns; /* at most so much of its CPU time is missing there */
};

/* Its entries are numbered from 0, in the order in which the threads ended. */
struct exit_log {
    int socket; /* -1 if the kernel does not tell */
    struct ended_thread *threads;
    size_t count, room;
    uint64_t first; /* the number of the oldest that it still has */
};

struct exit_log exit_log_open(struct cpuset cpus);
void exit_log_close(struct exit_log *log);

/* Takes in what the kernel has sent. A thread is here before it leaves /proc. */
void exit_log_update(struct exit_log *log);

void exit_log_forget_before(struct exit_log *log, uint64_t number);

static inline uint64_t exit_log_end(const struct exit_log *log)
{
    return log->first + log->count;
}
