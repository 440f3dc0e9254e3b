/* The threads that a trace has met, by the kernel's ids, and the programs that they belong to. */
#pragma once

#include "sampling/sched_events.h"
#include "waits/ledger.h"

enum task_state {
    TASK_UNSEEN, /* no event has told its state yet, or since some were lost */
    TASK_ASLEEP,
    TASK_RUNNING,
    TASK_WAITING,
    TASK_BLOCKED,
};

struct task {
    pid_t id;
    struct holder holder;
    bool is_leader; /* its name is its process's */
    char name[COMMAND_BYTES];
    int64_t born_ns;  /* 0 if that was before the trace */
    int64_t check_ns; /* when /proc is to be asked about it again */
    struct task *next;

    /* These are for run_queues.c. */
    enum task_state state;
    uint32_t cpu;              /* that it waits for */
    size_t victim;             /* whose counts it is in, while it waits or is blocked */
    int64_t since_ns;          /* when it took that state */
    struct sched_times recent; /* in the states that it has left since a census began */
    uint64_t census;           /* the number of that one */
};

enum {
    TASK_BUCKETS = 1 << 14
};

/* Set the first three. */
struct tasks {
    struct ledger *ledger;
    struct victims victims;
    bool ids_are_local; /* perfgroup is in the kernel's first pid namespace */
    struct task *buckets[TASK_BUCKETS];
};

/* The task with this id, which is above 0. If it is new, the first gives NULL and the second adds
 * it. */
struct task *tasks_find(struct tasks *tasks, pid_t id);
struct task *tasks_get(struct tasks *tasks, pid_t id);

/* The current task of an event, with what that says of it. NULL if the CPU is idle. */
struct task *tasks_current(struct tasks *tasks, const struct sched_event *event);

/* Until /proc says otherwise, which it never does of a short life, a child is like its parent. */
struct task *tasks_add_child(struct tasks *tasks, const struct task *parent,
                             const struct sched_event *birth);

/* Asks /proc which program it belongs to now. */
void tasks_check(struct tasks *tasks, struct task *task);

void tasks_remove(struct tasks *tasks, struct task *task);
void tasks_free(struct tasks *tasks);
