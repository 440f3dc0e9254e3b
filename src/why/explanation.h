/* What `perfgroup why` has found, as plain data. docs/why.md describes each field. */
#pragma once

#include "analysis/inference.h"
#include "base/clock.h"
#include "base/cpuset.h"
#include "base/warning.h"
#include "machine/quota.h"
#include "record/measure.h"

enum cause_kind {
    CAUSE_PROCESS,
    CAUSE_SELF,
    CAUSE_QUOTA,
    CAUSE_IDLE, /* a CPU that was free, and yet did not run it at once */
    CAUSE_UNKNOWN,
};

/* Here and below, the cgroup is NULL if there is none, or if it is unknown. */
struct cause {
    enum cause_kind kind;
    const char *name;
    struct pids pids;
    const char *cgroup;
    int64_t wait_ns;
    pid_t founder; /* the lasting process that they stem from; or 0 */
};

/* A program that ran near the victim. That proves nothing. */
struct suspect {
    const char *name;
    struct pids pids;
    const char *cgroup;
    const char *shares; /* the closest of "cpu", "core" and "cache" */
    int64_t cpu_ns;     /* on the CPUs that share any of those */
};

/* What a victim did in a second, in the periods of one kind. */
struct rates {
    double progress, cpu_ns, cpu_wait_ns;
};

/* The outcome of pausing some processes, for one victim. */
struct proof {
    struct estimate slowdown;
    const char *progress; /* "io", or an event */
    const char *unit;
    int64_t period_ns;
    size_t blocks; /* that count */
    struct rates paused, running;
    struct estimate added_wait_ns; /* in a second, while they run */
};

struct explanation {
    const char *name;
    struct pids pids;
    int64_t cpu_ns, cpu_wait_ns;
    bool is_exact;

    struct cause *causes; /* the greatest first. They add up to the wait */
    size_t cause_count;
    struct suspect *suspects; /* the busiest first; none unless it hardly waited */
    size_t suspect_count;

    /* Each is UNKNOWN if it could not be measured. */
    int64_t stolen_ns, throttled_ns, blocked_ns, io_pressure_ns, memory_pressure_ns;
    bool owns_pressure; /* no other process is in the cgroup that those two are of */
    struct quota quota; /* that has held it back most; without a path if none has */

    struct cpuset spare_cpus;  /* those of the machine that were mostly idle */
    const struct proof *proof; /* or NULL */

    const char *verdict;     /* one sentence */
    const char *advice;      /* a sentence on what to do next; or NULL */
    struct strings commands; /* that do it, each as a shell takes it */
};

struct why {
    int64_t time_ns; /* when the span ended, from the beginning of the first */
    int64_t wall_ns;
    struct explanation *workloads; /* one for each victim */
    size_t count;
    struct pids paused;      /* those of --pause */
    const char *paused_name; /* for people */
    struct warnings warnings;
};

/* Whether others, or its quota, kept it from a CPU for too little time to matter. */
bool explanation_hardly_waited(const struct explanation *explanation, int64_t wall_ns);

/* Whether that much is worth a word, for a victim that had this CPU time in this wall time. */
bool lost_time_matters(int64_t lost_ns, int64_t cpu_ns, int64_t wall_ns);

struct measures explanation_measures(struct arena *arena, const struct explanation *explanation);
