/* The CPU quotas of the cgroups that some processes lie in, in cgroup v1 or v2. */
#pragma once

#include "machine/process.h"

/* A cgroup that has the cpu controller, and so may have a quota. */
struct quota {
    const char *path; /* as /proc/PID/cgroup has it */
    const char *folder;
    bool is_v1;
};

struct quotas {
    struct quota *at;
    size_t count;
};

/* Those that hold any of the processes, at whatever depth. The whole machine's is left out. */
struct quotas quotas_over(struct arena *arena, struct pids processes);

/* For how long it has held its threads back, summed over the CPUs; 0 if it has gone. */
int64_t quota_throttled_ns(struct quota quota);

struct quota_limit {
    int64_t runtime_us, period_us; /* the first is 0 if there is no limit */
};

struct quota_limit quota_limit_of(struct quota quota);
