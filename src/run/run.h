/* The state of one run, shared by the files of this folder and by nothing else. */
#pragma once

#include "machine/cputime.h"
#include "run/kin.h"
#include "run/member.h"
#include "run/stop.h"
#include "run/supervisor.h"
#include "run/system.h"

struct supervisor {
    struct arena arena;
    const struct caller *caller;
    struct layouts layouts;
    struct kin kin;
    int signals, timer, poller;
    int64_t timer_due_ns;
    size_t online_count; /* of CPUs */
};

/* All on the monotonic clock; NEVER if there is none. */
enum deadline {
    DUE_TIMEOUT,
    DUE_READY,
    DUE_OPENING,
    DUE_DURATION,
    DUE_OVERTIME,
    DUE_BUDGET,
    DUE_TICK,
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

struct run {
    struct arena arena;
    struct supervisor *supervisor;
    const struct plan *plan;
    const struct sink *sink;
    uint64_t number;
    struct verdict verdict;
    bool has_own_cpu;     /* the supervisor runs where no workload is pinned */
    bool aborted;         /* there is no result to report */
    bool out_of_patience; /* skip the grace time */
    bool signalling;      /* the workloads have been told to end */
    bool in_overtime;     /* all have finished, and the end waits for overdue completions */
    struct warnings warnings;

    struct member *members; /* one for each workload */
    struct member **active; /* those that have a process, in no order */
    size_t active_count;
    size_t next_job; /* in a queue */
    struct system system;
    struct sampler *system_sampler;
    struct gate *gate;
    int launched; /* a pipe that hangs up when the first lives have all reached their exec */

    struct stop_rule rule;
    int64_t due_ns[DEADLINES];
    time_t started;
    int64_t released_ns; /* 0 until then */
    int64_t paused_ns;
    struct window window;
};

/* What the poller reports on. */
enum source {
    SOURCE_SIGNALS,
    SOURCE_TIMER,
    SOURCE_LIFELINE,
    SOURCE_PIDFD,
    SOURCE_CENSUS,
    SOURCE_STINTS,
    SOURCES
};

/* `member` is NULL for the first two. Sets errno on failure. */
bool poller_add(const struct supervisor *supervisor, int fd, enum source source,
                const struct member *member);

/* Closing is not enough while a child that has yet to exec holds a copy. */
void poller_remove(const struct supervisor *supervisor, int fd);

void run_warn(struct run *run, enum warning_code code, const char *format, ...) PRINTF_LIKE(3, 4);

/* A sentence whose subject is the workload: its name is put in front. */
void run_warn_of(struct run *run, struct member *member, enum warning_code code, const char *format,
                 ...) PRINTF_LIKE(4, 5);

/* Keeps the error and ends the run. run_abort also withholds the report. */
void run_fail(struct run *run, const struct error *err);
void run_abort(struct run *run, const struct error *err);

static inline enum sink_state run_sink_state(const struct run *run)
{
    return run->sink->state ? run->sink->state(run->sink->context) : SINK_READY;
}

static inline bool run_is_over(const struct run *run)
{
    return run->window.ending != ENDING_NONE;
}

/* The process groups of the workloads that have not been reaped. */
struct pids run_groups(struct arena *arena, const struct run *run);
