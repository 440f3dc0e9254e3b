/* perf_event_open, and what its refusals mean. */
#pragma once

#include <sys/types.h>

#include "perf/count.h"
#include "perf/event.h"

/* What to count on: a thread (0 is this one) on any CPU, or everything on one CPU. */
struct perf_target {
    pid_t tid;
    int cpu;
    bool is_cgroup; /* then `tid` is a descriptor of its folder */
};

#define THREAD_ON_CPU(tid, cpu) ((struct perf_target){(tid), (int)(cpu), false})
#define THREAD_TARGET(tid) THREAD_ON_CPU(tid, -1)
#define CPU_TARGET(cpu) THREAD_ON_CPU(-1, cpu)
#define CGROUP_TARGET(fd, cpu) ((struct perf_target){(fd), (int)(cpu), true})

/* A close-on-exec descriptor, or -1 with errno. `leader` is -1 to start a group. */
int perf_open(const struct perf_event_attr *attr, struct perf_target target, int leader);

/*
 * Opens `event` disabled, giving up in *attr whatever the user did not ask for and the
 * kernel does not allow: kernel mode above all. Returns as perf_open does.
 */
int perf_open_leniently(const struct event *event, struct perf_event_attr *attr,
                        struct perf_target target, int leader);

struct refusal {
    enum count_status status; /* unsupported or denied */
    const char *reason;       /* with the remedy */
};

struct refusal perf_explain(struct arena *arena, const struct perf_event_attr *attr,
                            struct perf_target target, int cause);

/* Whether `cause` is about this process's resources, and says nothing of the event. */
bool perf_out_of_resources(int cause);

/* Whether it takes one of the core PMU's counters. */
bool perf_is_core_event(const struct event *event);
