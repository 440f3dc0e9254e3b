/*
 * Which of the victims' threads wait for each CPU, and what is owed to them until its holder
 * changes. Only their number matters for that, so an event costs the same however many there are.
 */
#pragma once

#include "waits/tasks.h"

/* The threads of one victim that are in one state, and what they have been owed for it. */
struct queue {
    int64_t length;
    int64_t since_ns;
    struct delay owed;
};

/* The time from one switch of a CPU to the next is a slice. */
struct lane {
    pid_t holder;         /* of the present slice: 0 if the CPU is idle, or UNKNOWN */
    int64_t since_ns;     /* from when that has not been booked */
    struct queue *queues; /* one for each victim */
};

struct run_queues {
    struct ledger *ledger;
    struct lane *lanes;    /* by the number of the CPU */
    struct queue *blocked; /* one for each victim */
    int64_t now_ns;        /* at which the calls below take effect */

    uint64_t censuses;
    int64_t census_ns;            /* when the last of those began */
    struct sched_times *departed; /* for each victim: of its threads that have ended since then */
};

struct run_queues run_queues_new(struct arena *arena, struct ledger *ledger);

/* Once no task is in any of them: no CPU's holder is known, and nothing counts before that time. */
void run_queues_start_afresh(struct run_queues *queues, int64_t from_ns);

void run_queues_set_state(const struct run_queues *queues, struct task *task, enum task_state state,
                          uint32_t cpu);

/* For one that turns out to have that CPU, whatever it was thought to do. */
void run_queues_find_running(const struct run_queues *queues, struct task *task, uint32_t cpu);

/* For one that has ended. */
void run_queues_see_off(const struct run_queues *queues, struct task *task);

/* Books a CPU's slice so far, and what is owed there, to its holder; which is NULL for none. */
void run_queues_book_slice(const struct run_queues *queues, uint32_t cpu, const struct task *task);
void run_queues_book_blocked(const struct run_queues *queues);

/* Where nobody knows when the CPU changed hands, and so who waited for how long. */
void run_queues_forget_owed(const struct run_queues *queues, uint32_t cpu);

/* As a census begins. */
const struct sched_times *run_queues_take_departed(struct arena *arena, struct run_queues *queues);
