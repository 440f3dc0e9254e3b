/*
 * The state that perfgroup was started with, and the priority that it takes for itself. A workload
 * gets the first back and never sees the second.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* The kernel's sched_attr, which only recent C libraries declare. */
struct sched_setting {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
};

struct caller {
    sigset_t blocked;
    bool ignores_children;
    struct rlimit files;
    struct sched_setting schedule;
    int timer_slack_ns;
};

/* To be called before anything has changed. */
void caller_save(struct caller *caller);

/* Makes this thread run as soon as it wakes, as far as its privilege allows; and undoes that. */
void caller_outrank(const struct caller *caller, uint32_t workloads_priority);
void caller_restore_priority(const struct caller *caller);

/* Lets this process open as many files as it may. */
void caller_raise_limits(const struct caller *caller);

/* For a child, just before its exec. */
void caller_restore_limits(const struct caller *caller);
void caller_restore_signals(const struct caller *caller);
