/* What to run, as plain data. The command line and experiment files fill it; plan_check ends it. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/cpuset.h"
#include "base/text.h"
#include "base/warning.h"
#include "perf/sampling.h"

#define NULL_DEVICE "/dev/null"

struct workload {
    const char *name;
    const char *origin; /* "FILE:LINE", or NULL from the command line */
    struct strings argv;
    const char *dir;                     /* NULL: perfgroup's own */
    const char *input, *output, *errors; /* NULL: inherited */
    struct {
        const char *dir, *input;
    } written;            /* those two as they were typed, which is from the plan's `folder` */
    struct strings env;   /* NAME=VALUE, over the caller's */
    const char *cpu_list; /* its own set of CPUs as typed, or NULL */
    struct events events;
    bool background;
    const char *ready;
    pid_t attached; /* a process that already runs, or 0 */

    /* Found by plan_check. */
    const char *program;  /* the path to execute, from `dir` */
    bool privileged;      /* executing it makes the kernel drop the counters */
    const char *pwd;      /* "PWD=" and `dir` in full, if it is to get that */
    bool inherits_input;  /* it names none, and so `input` stands for perfgroup's own */
    int64_t input_offset; /* where it starts to read */
    struct cpuset cpus;   /* empty if it is not pinned, or will take a lane */
};

enum placement {
    PLACE_NONE,
    PLACE_SPREAD,
    PLACE_SMT,
    PLACE_CACHE,
    PLACE_NUMA,
    PLACE_SAME
};
enum until {
    UNTIL_DEFAULT,
    UNTIL_FIRST,
    UNTIL_ALL,
    UNTIL_NAMED
};

/* Some workloads that lie in the same CPU, core, cache or node. */
struct sharing {
    const char *level;
    size_t *workloads;
    size_t count;
};

#define ENDLESS UINT64_MAX

struct plan {
    char *const *environment; /* the caller's */
    const char *file;         /* the experiment file, or NULL */
    const char *folder;       /* where the workloads' paths start from; NULL for perfgroup's own */
    struct workload *workloads;
    size_t count;
    struct strings names; /* for the workloads, in order */
    struct strings attach_pids, attach_patterns;

    struct strings cpu_maps;
    enum placement placement;
    bool no_pin, membind;
    bool is_pool; /* a study will draw its mixes from it, and give those their CPUs */

    struct events events;
    bool scale, no_descendants, pinned, exclusive, skip_unavailable, per_process, per_switch;
    struct events system_events;
    const char *system_cpu_list;
    struct sampling sampling;

    const char *report;    /* a path, or NULL for a standard stream */
    const char *recording; /* a path, or NULL if the samples go elsewhere */
    const char *log_base;
    bool merge_logs, quiet;
    bool withholds_input; /* no workload gets perfgroup's standard input */
    bool stdout_taken;    /* by the report: the workloads get standard error in its place */

    enum until until;
    const char *until_name;
    bool restart, queue, cumulative;
    uint64_t completions; /* or ENDLESS */
    uint64_t repeat;
    const char *budget_event;
    uint64_t budget;
    int64_t grace_ns, ready_timeout_ns;
    int64_t least_ns; /* with `restart`: completions go on for at least this long */
    int64_t timeout_ns, duration_ns, delay_ns, interval_ns; /* 0: none */

    /* Found by plan_check. */
    struct cpuset allowed; /* the caller's CPUs */
    struct cpuset *lanes;  /* with `queue`: where jobs run */
    size_t lane_count;
    struct cpuset system_cpus;
    struct cpuset reserved; /* the supervisor treats these as taken, though no workload is there */
    size_t until_index;
    const struct topology *topology; /* NULL until something needs it */
    struct warnings notes;           /* for the user */
};

/* A plan with nothing in it, and the defaults. */
struct plan plan_start(char *const *environment);

/* Resolves names, CPUs, programs and files, and checks all of them. Changes nothing outside. */
bool plan_check(struct arena *arena, struct plan *plan, struct error *err);

/* The topology, loaded at the first call; NULL on failure. */
const struct topology *plan_topology(struct arena *arena, struct plan *plan, struct error *err);

/* Where it may run. Not for a job of a queue, which runs in a lane. */
struct cpuset plan_cpus_of(const struct plan *plan, const struct workload *workload);

/* What --until would take to say the same. */
const char *plan_until_name(const struct plan *plan);

/* Puts the workload's name, and where it was written, before the message. Always false. */
bool workload_blame(const struct workload *workload, struct error *err);
