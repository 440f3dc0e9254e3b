/* The state of one run, shared by the files of this folder and by nothing else. */
#pragma once

#include "isolation/cgroup.h"
#include "machine/census.h"
#include "machine/cputime.h"
#include "run/counts/system.h"
#include "run/process/caller.h"
#include "run/process/descendants.h"
#include "run/process/poller.h"
#include "run/process/scratch.h"
#include "run/state/member.h"
#include "run/state/sink.h"
#include "run/state/stop_rule.h"

struct supervisor {
    struct arena arena;
    const struct caller *caller;
    struct layouts layouts;
    struct descendants descendants;
    int signals;
    struct poller poller;
    struct exit_log exit_log;
    struct cgroup_parent cgroups; /* from the first run of a series that needs one, to its end */
    struct run *keeper;           /* whose workloads are the kept services; or NULL */
    size_t online_count;          /* of CPUs */
    int64_t census_due_ns;        /* before which no run gets a census */
};

/* All on the monotonic clock; NEVER if there is none. */
enum deadline {
    DUE_TIMEOUT,
    DUE_READY,
    DUE_READY_TEST,
    DUE_OPENING,
    DUE_DURATION,
    DUE_OVERTIME,
    DUE_JOB,
    DUE_BUDGET,
    DUE_TICK,
    DUE_LOOK,
    DUE_QUARTER,
    DEADLINES
};

/* The span that is measured. */
struct window {
    int64_t opened_ns, closed_ns; /* 0 until then */
    int64_t stop_lag_ns;
    int64_t supervisor_ns; /* its CPU time: at the opening; then within the window */
    enum ending ending;
    int64_t ticked_ns; /* the end of the last interval */
};

/* All workloads run for this long before a block that follows no other, so that they can start. */
#define SWITCHBACK_LEAD_IN (50 * MILLISECOND)

struct switchback {
    struct switchback_record record; /* with the blocks that are whole */
    struct period_block block;       /* the present one. It has no periods if there is none */
    size_t position, quarter;        /* of the present period in that, and within the period */
    uint64_t random;
    bool has_enough; /* as of the last whole block */
    bool has_told_of_straggler;
};

struct run;

/* Who starts when: all together, or as the jobs of a queue. */
struct policy {
    size_t (*starters)(struct run *run); /* how many start the run; they get their CPUs here */
    void (*on_release)(struct run *run, struct member *member); /* these two may be NULL */
    void (*before_reaping)(struct run *run, struct member *member);
    /* Who starts in the place of one that has gone; or NULL. */
    struct member *(*successor)(struct run *run, struct member *member, bool restart);
    bool survives_false_start; /* of one workload */
};

struct run {
    struct arena arena;
    struct supervisor *supervisor;
    struct poller *poller;
    const struct plan *plan;
    const struct sink *sink;
    uint64_t number;
    struct conclusion conclusion;
    const struct policy *policy;
    struct instruments *instruments;
    struct controlled *controlled; /* for each workload; NULL if none has a control */
    bool has_own_cpu;              /* the supervisor runs where no workload is pinned */
    bool aborted;                  /* there is no result to report */
    bool out_of_patience;          /* skip the grace time */
    bool signalling;               /* the workloads have been told to end */
    bool none_overdue; /* all have finished, and the end had no completion to wait for */
    struct warnings warnings;

    struct member *members; /* one for each workload */
    struct member **active; /* those that have a process, in no order */
    size_t active_count;
    size_t started_count; /* the first so many members have had their turn to start */
    struct scratch_space scratch_space;
    struct file_watch *metric_files; /* those that running workloads may write */
    struct system system;
    struct sampler *system_sampler;
    struct gate *gate;
    int launched; /* a pipe that hangs up when the first lives have all reached their exec */

    struct stop_rule rule;
    int64_t due_ns[DEADLINES];
    time_t started;
    int64_t released_ns; /* 0 until then */
    int64_t paused_ns;
    int64_t look_cost_ns;  /* the CPU time of the last look at the workloads' threads */
    struct census *census; /* of all processes, from before it began; or NULL */
    struct window window;
    struct switchback switchback;
};

/* What the poller reports on. */
enum source {
    SOURCE_SIGNALS,
    SOURCE_EXIT_WATCH,
    SOURCE_PIDFD,
    SOURCE_INSTRUMENTS,
    SOURCE_KERNEL_FILE, /* the same, for one that says when its text has changed */
    SOURCE_HELPER,
    SOURCE_FORK_WATCH,
    SOURCES
};

/* One that reports signals. Close it after a failure too. */
bool supervisor_open_poller(const struct supervisor *supervisor, struct poller *poller,
                            struct error *err);

/* Fails for want of descriptors or memory. */
bool run_add_source(const struct run *run, int fd, enum source source, const struct member *member,
                    struct error *err);
void run_remove_source(const struct run *run, int fd);

/* Describes errno. Always false. */
bool run_out_of_descriptors(struct error *err);

void run_warn(struct run *run, enum warning_code code, const char *format, ...) PRINTF_LIKE(3, 4);

static inline enum sink_state run_sink_state(const struct run *run)
{
    return run->sink->state ? run->sink->state(run->sink->context) : SINK_READY;
}

static inline bool run_is_over(const struct run *run)
{
    return run->window.ending != ENDING_NONE;
}

/* The index of a job is its place in the list, and not that of its member. */
static inline const struct member *run_member_of(const struct run *run,
                                                 const struct workload_record *w)
{
    return &run->members[w->workload - run->plan->workloads];
}

/* For a kept service, its member in the keeper. NULL for any other workload. */
struct member *run_kept_member(const struct run *run, const struct member *member);

/* The process groups of the workloads that have not been reaped. */
struct pids run_groups(struct arena *arena, const struct run *run);
