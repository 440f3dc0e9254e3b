/* What the kernel is to grant one workload. Zero stands for "as the caller has it". */
#pragma once

#include "base/cpuset.h"
#include "base/text.h"

enum sched_class {
    CLASS_INHERITED,
    CLASS_OTHER,
    CLASS_BATCH,
    CLASS_IDLE,
    CLASS_FIFO,
    CLASS_RR
};

/* As the kernel numbers them. */
enum io_class {
    IO_INHERITED = 0,
    IO_BEST_EFFORT = 2,
    IO_IDLE = 3
};

struct scheduling {
    bool has_nice;
    int32_t nice;
    enum sched_class sched;
    uint32_t priority; /* of the real-time classes */
    enum io_class io;
    uint32_t io_level;
};

struct limits {
    uint64_t cpu_weight;
    double cpu_max; /* in CPUs */
    uint64_t memory_max, memory_high;
    uint64_t io_max; /* in bytes a second */
};

struct partition {
    uint64_t ways;                           /* of the L3 cache, as a mask */
    double bandwidth_share, bandwidth_bytes; /* at most one; the second is for each second */
};

struct controls {
    struct scheduling scheduling;
    struct limits limits;       /* by cgroup v2 */
    struct partition partition; /* by resctrl */
};

/* `key` is one of the workload keys for controls. */
bool controls_set(struct controls *controls, const char *key, const char *value, struct error *err);

const char *sched_class_name(enum sched_class sched);

static inline bool scheduling_is_set(struct scheduling s)
{
    return s.has_nice || s.sched || s.io;
}

/* These order only the processes of one scheduling group. */
static inline bool scheduling_relies_on_nice(struct scheduling s)
{
    return s.has_nice || s.sched == CLASS_IDLE;
}

static inline bool limits_bind_cpu(struct limits l)
{
    return l.cpu_weight || l.cpu_max > 0;
}

static inline bool limits_bind_memory(struct limits l)
{
    return l.memory_max || l.memory_high;
}

static inline bool limits_are_set(struct limits l)
{
    return limits_bind_cpu(l) || limits_bind_memory(l) || l.io_max;
}

static inline bool partition_is_set(struct partition p)
{
    return p.ways || p.bandwidth_share > 0 || p.bandwidth_bytes > 0;
}

static inline bool controls_are_set(const struct controls *c)
{
    return scheduling_is_set(c->scheduling) || limits_are_set(c->limits) ||
           partition_is_set(c->partition);
}
