/* The births, names and exits in a family of processes, on some CPUs, in the order of time. */
#pragma once

#include "base/cpuset.h"
#include "sampling/ring.h"

enum {
    COMMAND_BYTES = 16
};

enum tidings_kind {
    TIDINGS_PROCESS,
    TIDINGS_THREAD,
    TIDINGS_NAME,
    TIDINGS_EXIT, /* of any thread */
};

struct tidings {
    enum tidings_kind kind;
    int64_t time_ns;
    pid_t pid;
    pid_t parent;                /* of a process */
    char command[COMMAND_BYTES]; /* a name */
};

/* Ready for task_events_close when zeroed. */
struct task_events {
    struct ring *rings; /* one for each CPU, because writers on several may not share one */
    size_t count;
    int64_t lost_until_ns; /* some from before this may be missing; 0 if none are */
    struct tidings *unread;
    size_t unread_count;
};

/* Each ring has `pages`. Sets errno on failure. */
bool task_events_open(struct arena *arena, struct task_events *task_events, pid_t pid,
                      struct cpuset cpus, size_t ring_bytes);
void task_events_close(struct task_events *task_events);

/* Hands over all that happened before the call. */
void task_events_collect(struct task_events *task_events,
                         void (*take)(void *context, const struct tidings *tidings), void *context);
