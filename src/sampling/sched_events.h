/* What the scheduler does on all CPUs, from its tracepoints, in the order of time. */
#pragma once

#include "base/cpuset.h"
#include "sampling/task_events.h"

enum sched_event_kind {
    SCHED_EVENT_SWITCH,
    SCHED_EVENT_WAKEUP,
    SCHED_EVENT_MIGRATION,
    SCHED_EVENT_BIRTH,
    SCHED_EVENT_LOSS,
};

/* The state in which a thread leaves its CPU. */
enum departure {
    DEPARTS_RUNNABLE,
    DEPARTS_ASLEEP,
    DEPARTS_BLOCKED, /* uninterruptibly, as for a disk */
    DEPARTS_DEAD,
};

/* Threads go by their ids in the kernel's first pid namespace, where 0 is an idle CPU. */
struct sched_event {
    enum sched_event_kind kind;
    int64_t time_ns;
    uint32_t cpu;
    pid_t current; /* the thread that has this CPU; in a switch, the one that leaves */
    pid_t subject; /* the one that takes the CPU, is woken, is moved or is born */

    /* The current thread's ids in perfgroup's namespace. They are below 1 if it has none there. */
    pid_t local_pid, local_tid;

    enum departure departure; /* of a switch */
    char name[COMMAND_BYTES]; /* of a switch: the current thread's */
    uint32_t destination;     /* of a wake-up or a migration: the subject's CPU */
    bool is_thread;           /* of a birth: the subject joins the current thread's process */
    int64_t until_ns;         /* of a loss: when this CPU's events are whole again */
};

struct sched_events;

/* NULL on failure. */
struct sched_events *sched_events_open(struct cpuset cpus, struct error *err);
void sched_events_close(struct sched_events *events);

/* Hands over those up to a time that has passed. */
void sched_events_collect(struct sched_events *events, int64_t until_ns,
                          void (*take)(void *context, const struct sched_event *event),
                          void *context);
