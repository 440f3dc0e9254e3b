/* What to run, as plain data. The command line and experiment files fill it; plan_check ends it. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/cpuset.h"
#include "base/text.h"
#include "base/warning.h"
#include "perf/sampling.h"
#include "plan/controls.h"
#include "plan/metric.h"
#include "plan/params.h"

#define NULL_DEVICE "/dev/null"
#define STANDARD_INPUT "/dev/stdin"

/* A file or folder that a workload is said to read. */
struct declared_input {
    const char *typed, *path;
};

/* What a workload is there for. Only a measured one ends a run that goes well. */
enum role {
    ROLE_MEASURED,
    ROLE_BACKGROUND, /* load on the others, which starts again whenever it exits */
    ROLE_SERVICE,    /* it serves the others, in baselines too, and never starts again */
};

/* The processes that a workload consists of. */
enum target_kind {
    TARGET_CHILD,   /* perfgroup starts it. All other kinds run already, and are never changed */
    TARGET_PROCESS, /* one process, with its threads and its future children */
    TARGET_TREE,    /* one process with all its descendants */
    TARGET_NAMED,   /* the trees or the cgroup that a name leads to, looked up for each run */
    TARGET_KEPT,    /* a service that perfgroup has started before the run, and keeps after it */
};

struct target {
    enum target_kind kind;
    pid_t pid;               /* of the process, or of the first that was found; or UNKNOWN */
    const char *key, *value; /* that name it, like "unit" and "nginx"; or NULL */
    const char *label;       /* with those: what to call it, unless it is given a name */
};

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
    struct metrics metrics;
    const char *progress; /* in a switchback: "io" or one of those events; NULL for the default */
    struct controls controls;
    enum role role;
    bool fresh;      /* a service of a study that starts anew for each run */
    uint32_t copies; /* 0 stands for 1 */
    bool is_copy;    /* of the workload before it, whose CPUs it shares */
    const char *ready, *ready_command;
    uint16_t ready_port;
    const char *prepare, *verify, *cleanup;
    struct declared_input *inputs;
    size_t input_count;
    struct target target;
    size_t job;         /* of a list: the position of the job that it now stands for */
    struct params keys; /* the other keys that it was given, as typed */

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

/* All that the workloads of a run share, innermost level first. */
struct sharings {
    struct sharing *at;
    size_t count;
    bool is_known;
};

#define ENDLESS UINT64_MAX

/* Here and below, what follows a blank line is found by plan_check. */
struct cpu_rules {
    struct strings maps;
    enum placement placement;
    bool no_pin, membind;
    struct cpuset reserved; /* the supervisor treats these as taken, though no workload is there */

    struct cpuset allowed; /* the caller's */
    struct cpuset *lanes;  /* in a queue: where jobs run */
    size_t lane_count;
    const struct topology *topology; /* NULL until something needs it */
};

struct counting_rules {
    struct events events; /* for the workloads that name none */
    bool scale, no_descendants, pinned, exclusive, skip_unavailable, per_process, per_switch;
};

struct machine_wide {
    struct events events;
    const char *cpu_list;

    struct cpuset cpus;
};

struct outputs {
    const char *report;    /* a path, or NULL for a standard stream */
    const char *recording; /* a path, or NULL if the samples go elsewhere */
    const char *log_base;
    bool merge_logs, quiet;
    bool stdout_taken; /* by the report: the workloads get standard error in its place */
};

struct stop_rules {
    enum until until;
    const char *until_name;
    bool restart;
    uint64_t completions; /* or ENDLESS */
    int64_t least_ns;     /* with `restart`: completions go on for at least this long */
    const char *budget_event;
    uint64_t budget;
    int64_t grace_ns, ready_timeout_ns;
    int64_t timeout_ns, job_timeout_ns, duration_ns, delay_ns; /* 0: none */

    size_t until_index;
};

struct switchback_rules {
    int64_t period_ns; /* the least length of a period; 0 if there is no switchback */
    uint64_t seed;     /* for their order */
};

/* With one, the plan has a workload for each lane, which stands for job after job. */
struct job_list_rules {
    const char *path;   /* or NULL */
    const char *folder; /* where results are stored, or NULL */
    bool resume;
};

struct plan {
    char *const *environment; /* the caller's */
    const char *file;         /* the experiment file, or NULL */
    const char *folder;       /* where the workloads' paths start from; NULL for perfgroup's own */

    const char *absolute_folder; /* the same in full, from plan_check; NULL if that is unknown */
    struct workload *workloads;
    size_t count;
    struct strings names; /* for the workloads, in order */
    struct strings attach_pids, attach_patterns, attach_lines;
    bool attach_trees;
    bool is_pool;         /* a study will draw its mixes from it, and give those their CPUs */
    bool withholds_input; /* no workload gets perfgroup's standard input */
    bool meets_weights;   /* its workloads will run beside others that have a `cpu_weight` */

    struct cpu_rules cpus;
    struct counting_rules counting;
    struct machine_wide system;
    struct sampling sampling;
    struct outputs outputs;
    struct stop_rules stop;
    struct switchback_rules switchback;

    const char *setup, *teardown; /* shell commands around all its runs, or NULL */
    struct strings variables;     /* NAME=VALUE, for all workloads and hooks */

    bool queue;
    struct job_list_rules jobs;
    uint64_t repeat;
    int64_t interval_ns; /* 0: none */
    bool cumulative;
    struct warnings notes; /* for the user */
};

#define FOR_EACH_WORKLOAD(each, plan)                       \
    for (const struct workload *(each) = (plan)->workloads; \
         (each) < (plan)->workloads + (plan)->count; (each)++)

/* A plan with nothing in it, and the defaults. */
struct plan plan_start(char *const *environment);

/* The topology, loaded at the first call; NULL on failure. */
const struct topology *plan_topology(struct arena *arena, struct plan *plan, struct error *err);

/* The workload with this name; NULL, with the names that there are, if none has it. */
struct workload *plan_find(const struct plan *plan, const char *name, struct error *err);

/* Where it may run. For a job of a queue, the first lane stands for all. */
struct cpuset plan_cpus_of(const struct plan *plan, const struct workload *workload);

bool plan_has_weights(const struct plan *plan);

/* Whether it starts again when it exits; and whether it or another may then start in its place. */
bool plan_restarts(const struct plan *plan, const struct workload *workload);
bool plan_has_successor(const struct plan *plan, const struct workload *workload);

static inline bool plan_attaches(const struct plan *plan)
{
    return plan->attach_pids.count || plan->attach_patterns.count || plan->attach_lines.count;
}

static inline bool workload_is_measured(const struct workload *workload)
{
    return workload->role == ROLE_MEASURED;
}

static inline bool workload_is_child(const struct workload *workload)
{
    return workload->target.kind == TARGET_CHILD;
}

/* Whether it ran without perfgroup, and will go on so. */
static inline bool workload_is_foreign(const struct workload *workload)
{
    return !workload_is_child(workload) && workload->target.kind != TARGET_KEPT;
}

static inline size_t workload_copies(const struct workload *workload)
{
    return workload->copies ? workload->copies : 1;
}

/* Whether the others wait for it to be ready. */
static inline bool workload_is_awaited(const struct workload *workload)
{
    return workload->role == ROLE_SERVICE || workload->ready || workload->ready_port ||
           workload->ready_command;
}

/* What follows $PERFGROUP_TMP in a path that begins with that. NULL for any other, and for NULL. */
const char *path_in_scratch(const char *path);

/* What --until would take to say the same. */
const char *plan_until_name(const struct plan *plan);

/* Puts the workload's name, and where it was written, before the message. Always false. */
bool workload_add_context(const struct workload *workload, struct error *err);
