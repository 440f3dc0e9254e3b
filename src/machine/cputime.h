/* How the CPUs have spent their time since boot, from /proc/stat. */
#pragma once

#include "base/clock.h"
#include "base/cpuset.h"

/* The kernel rounds these figures down to a multiple of this. */
#define CPU_TIME_STEP (10 * MILLISECOND)

struct cpu_time {
    uint32_t cpu;
    int64_t idle_ns, user_ns;
    int64_t stolen_ns; /* by the hypervisor */
};

struct cpu_times {
    int64_t at_ns;
    struct cpu_time *at;
    size_t count;
};

struct cpu_times cpu_times_read(struct arena *arena);

/* False if one of `cpus` is not listed. */
bool cpu_times_sum(const struct cpu_times *times, struct cpuset cpus, struct cpu_time *sum);
