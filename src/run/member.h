/* One workload during a run: its present life, and the account of all its lives. */
#pragma once

#include <sys/resource.h>

#include "perf/census.h"
#include "perf/presence.h"
#include "perf/ring.h"
#include "perf/stints.h"
#include "run/gate.h"
#include "run/meter.h"
#include "run/recorder.h"
#include "run/relay.h"
#include "run/tether.h"

enum phase {
    PHASE_WAITING, /* it has had no process yet */
    PHASE_HELD,    /* at the gate */
    PHASE_RUNNING,
    PHASE_EXITING, /* its counts are final, but it has yet to be reaped */
    PHASE_GONE,
};

/* Whole completions, for the means of --restart. */
struct completions {
    struct tally tally;
    struct usage usage;
    int64_t *wall_ns;
    size_t count;
    int64_t longest_ns;
};

struct budget_progress {
    size_t entry;  /* of the layout */
    uint64_t seen; /* at the latest look */
    int64_t seen_ns;
    double rate;       /* the fastest yet, in events a nanosecond */
    int64_t overshoot; /* UNKNOWN until the budget is reached */
};

/* A point in time at which the use of some CPUs was looked at. */
struct load_mark {
    int64_t at_ns, idle_ns, stolen_ns;
    int64_t own_ns; /* the CPU time of this run's own processes there */
};

/* What became of those CPUs' time, in shares. `others` includes `stolen`. */
struct load {
    double others, stolen, idle;
    int64_t span_ns; /* 0 if it was not measured */
};

struct member {
    size_t index;
    const struct workload *workload;
    struct cpuset cpus; /* where it may run */
    enum phase phase;

    /* The present life, or the last. Times are on the monotonic clock. */
    pid_t pid;
    int64_t exec_ns;  /* as the kernel stamped it, or UNKNOWN */
    int64_t began_ns; /* the best that is known; or UNKNOWN */
    bool whole;       /* this life began inside the window */
    bool counted_to_exit;
    bool signalled; /* by perfgroup */
    bool outstayed; /* it was still there when the grace time ended */
    bool childless; /* it is known to have started nothing */
    bool located;   /* its whereabouts have been read */
    struct berth *berth;
    struct tether tether;
    struct ring lifeline;
    bool lifeline_moved; /* to a thread other than the first */
    int pidfd;
    bool polled; /* `pidfd` is only a timer */
    struct presence presence;
    struct census *census;
    struct stints *stints;
    struct sampler *sampler;
    struct relay *relay;

    /* All its lives. */
    struct meter meter;
    uint64_t lives;
    int64_t first_exec_ns, first_left_ns; /* of the first life, or UNKNOWN */
    enum outcome outcome;
    int32_t exit_code, signal;
    const char *error;
    struct usage usage; /* of the lives that were reaped */
    int64_t spent_ns;   /* their CPU time */
    bool missed_window; /* it was gone before the window opened */
    bool last_tick_done;
    int64_t elsewhere_ns; /* the CPU time that it used outside `cpus` */
    bool moved;           /* its affinity was seen to reach outside them */
    struct completions completions;

    struct budget_progress budget;
    struct load_mark load_mark;
    struct load load;
    struct warnings warnings;
};

struct member member_for(size_t index, const struct plan *plan, struct berth *berth);

/* Reads the counters, and counts the wall time up to now. Only READ_AT_ONCE can fail. */
bool member_read(struct member *member, enum patience patience);

/* The same for the last time in this life, which ended at `end_ns`. */
void member_read_at_exit(struct member *member, int64_t end_ns);

/* Adds what the scheduler knows, which is too slow to ask for at every read. */
void member_read_schedule(struct member *member);

/* After the last read of a life: finds out whether it stayed on its CPUs. */
void member_read_whereabouts(struct member *member);

/* Whether a life of this length has outlasted its completions, and so is no ordinary one. */
bool member_is_overdue(const struct member *member, int64_t wall_ns);

/* When the thread under the lifeline ended, or UNKNOWN. */
int64_t member_last_sign(struct member *member);

/* The CPU time of all its lives, as of the latest read. */
int64_t member_spent_ns(const struct member *member, const struct plan *plan);

/* Takes in what wait4 gave, and returns the usage of this life. */
struct usage member_bury(struct member *member, int status, const struct rusage *rusage);

/* Adds what an orphan of its process group used. */
void member_adopt_usage(struct member *member, const struct rusage *rusage);

void member_add_completion(struct arena *arena, struct member *member, struct usage usage);

static inline bool member_failed(const struct member *member)
{
    return member->outcome == OUTCOME_SIGNALED ||
           (member->outcome == OUTCOME_EXITED && member->exit_code > 0);
}
