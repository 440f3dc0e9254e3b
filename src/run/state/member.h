/* One workload during a run: its present life, and the account of all its lives. */
#pragma once

#include <sys/resource.h>

#include "machine/schedstat.h"
#include "presets/clients.h"
#include "run/process/kill_on_exit.h"
#include "run/process/output_relay.h"
#include "run/process/start_gate.h"
#include "run/state/cgroup_watch.h"
#include "sampling/ring.h"

enum phase {
    PHASE_WAITING, /* it has had no process yet */
    PHASE_HELD,    /* at the gate */
    PHASE_RUNNING,
    PHASE_EXITING, /* its counts are final, but it has yet to be reaped */
    /* a job that was signalled is reaped, but the rest of its process group is not */
    PHASE_STOPPING,
    PHASE_GONE,
};

/* Whole completions, for the means of --restart. */
struct completions {
    struct totals totals;
    struct usage usage;
    int64_t *wall_ns;
    size_t count;
    int64_t longest_ns;
    int64_t first_cpu_ns;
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
    int64_t at_ns, idle_ns, user_ns, stolen_ns;
    int64_t own_ns, own_user_ns; /* the CPU time of this run's own processes there */
};

/* What became of those CPUs' time, in shares. `others` includes `stolen`. */
struct cpu_shares {
    double others, stolen, idle;
    double others_user; /* the part of `others` that was in user mode */
    int64_t span_ns;    /* 0 if it was not measured */
    int64_t room_ns;    /* that, times the number of CPUs */
};

struct load_watch {
    struct load_mark mark;
    struct cpu_shares shares;
};

/* The work that it has done in a switchback. */
struct progress {
    bool is_counted;
    const struct layout_entry *entry; /* of the event that counts it, or NULL for bytes */
    struct reading reading;           /* of that, as far as it is in `total` */
    int64_t reaped_bytes;             /* of its processes that perfgroup has reaped */
    double total, completed;          /* in all its lives; and in its whole completions */
    struct stretch at_quarter;        /* the totals when the present quarter began */
};

struct tied_group {
    pid_t group;
    struct kill_on_exit kill_on_exit;
};

struct pause {
    int64_t since_ns;   /* 0 while the workload is to run */
    int64_t spent_ns;   /* the CPU time of all that is its own, at the end of the last washout */
    int64_t all_ns;     /* of the pauses that have ended */
    int64_t leaked_ns;  /* the CPU time that it took during them, after their washouts */
    struct pids strays; /* that are stopped, and lie outside its process group */
    struct arena arena; /* for those */
    struct tied_group *ties;
    size_t tie_count;
};

/* The present life, or the last. Times are on the monotonic clock. */
struct member_life {
    enum phase phase;
    pid_t pid;
    int64_t exec_ns;   /* as the kernel stamped it, or UNKNOWN */
    int64_t began_ns;  /* the best that is known; or UNKNOWN */
    int64_t paused_ns; /* while perfgroup was suspended */
    bool whole;        /* it began inside the window */
    bool counted_to_exit;
    bool signalled;            /* by perfgroup */
    bool outstayed;            /* it was still there when the grace time ended */
    bool timed_out;            /* by --job-timeout */
    bool childless;            /* it is known to have started nothing */
    struct process_use reaped; /* by those of its processes that perfgroup has reaped */
};

struct history {
    uint64_t lives;
    int64_t first_exec_ns, first_left_ns; /* of the first life, or UNKNOWN */
    enum outcome outcome;
    int32_t exit_code, signal;
    const char *error;
    enum fault fault;
    struct usage usage;              /* of the lives that were reaped */
    int64_t spent_ns, spent_user_ns; /* their CPU time */
    bool missed_window;              /* it was gone before the window opened */
    bool last_tick_done;
    struct completions completions;
};

/* What surrounds the present life, or the last. */
struct start {
    uint64_t number;
    const char *scratch;    /* its folder */
    bool is_open;           /* it is owed its `cleanup` */
    bool awaits_verify;     /* it was a whole completion; exits.c says so */
    const char *last_words; /* of a failure, if its log was in that folder */
};

/* The chores between one life and the next. */
struct interlude {
    pid_t helper; /* that does them now, or 0 */
    int report;   /* the pipe on which it answers, or -1 */
    bool restart, had_helper;
    bool on_own_cpus; /* the helper runs on the workload's */
    int64_t spent_ns; /* the CPU time that earlier helpers took there */
};

struct exit_signs {
    struct ring exit_watch;
    bool moved; /* to a thread other than the first */
    int pidfd;
    bool polled; /* `pidfd` is only a timer */
};

/* The processes of the present life. */
struct process_family {
    struct pids roots;     /* from which they descend, if that is not the life's own pid */
    struct pids outsiders; /* children that it had before it was attached to, and that stay out */
    struct schedstat schedstat;
    struct exit_log *exit_log; /* or NULL */
    bool is_one_process;       /* its descendants do not count */
    int64_t unseen_before_ns;  /* the CPU time of tasks that ended before attaching */
    int64_t began_ns, look_ns; /* when it was first tracked, and when that is next due */
    struct ring fork_watch;    /* while it is lone, this takes the place of looks */
    uint32_t looks_astray;     /* in a row, that found its container allowed on other CPUs */
};

/* Each part is kept by one file, which its comment names. */
struct member {
    size_t index;
    const struct workload *workload;
    struct gate_slot *slot;
    struct cpuset cpus;               /* where it may run: policy.c */
    struct member_life life;          /* member.c */
    struct history history;           /* member.c */
    struct process_family family;     /* family.c, once attach.c and tracking.c have set it up */
    struct cgroup_watch cgroup;       /* cgroup_watch.c */
    struct client client;             /* container.c */
    int64_t due_ns;                   /* policy.c: when a job is next signalled; or NEVER */
    struct meter meter;               /* meter.c; others only seal it, or note a flaw */
    struct exit_signs watch;          /* exit_signs.c */
    struct kill_on_exit kill_on_exit; /* kill_on_exit.c */
    struct relay *relay;              /* launch.c */
    struct start start;               /* surroundings.c */
    struct interlude interlude;       /* interlude.c */
    bool ready;                       /* readiness.c */
    const char *unready;              /* readiness.c: how its 'ready_command' first failed */
    struct budget_progress budget;    /* budget.c */
    struct load_watch load[SPANS];    /* other_load.c */
    struct progress progress;         /* progress.c */
    struct pause pause;               /* pausing.c */
    struct warnings warnings;         /* member.c */
    struct arena arena;               /* for those, and its error */
};

struct member member_for(size_t index, const struct plan *plan, struct gate_slot *slot);

/* As if it had had no life yet, for the next job of a list. */
void member_renew(struct member *member, const struct plan *plan);

/* A sentence whose subject is the workload: its name is put in front. */
void member_warn(struct member *member, enum warning_code code, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* What happens to it, in the order of a life. */
void member_on_process(struct member *member, pid_t pid);
void member_on_release(struct member *member, bool inside_window);
void member_on_signal(struct member *member, bool after_grace);
void member_on_timeout(struct member *member);
void member_on_group(struct member *member, bool remains); /* once it is reaped */
void member_on_false_start(struct member *member, const char *error);
void member_on_fault(struct member *member, enum fault fault);

/* For an attached one: it has gone, or the run ends without that. */
void member_on_detach(struct member *member, bool gone);

/* For a kept service that has gone: how it ended, which only its keeper learns. */
void member_take_fate(struct member *member, const struct member *kept);

/* `restarts` says whether it would start again after an exit. */
void member_mark_opening(struct member *member, bool restarts);
void member_mark_tick(struct member *member);

/* Reads the counters, and counts the wall time up to now. Only READ_AT_ONCE can fail. */
bool member_read(struct member *member, enum patience patience);

/* The same for the last time in this life, which ended at `end_ns`. */
void member_read_at_exit(struct member *member, int64_t end_ns);

/* Whether its final record gives means over completions, in place of totals. */
bool member_has_means(const struct member *member, const struct plan *plan);

/* Whether a life of this length has outlasted its completions, and so is no ordinary one. */
bool member_is_overdue(const struct member *member, int64_t wall_ns);

/* When the thread under the exit watch ended, or UNKNOWN. */
int64_t member_last_sign(struct member *member);

/* Takes in what wait4 gave, and returns the usage of this life. */
struct usage member_reap(struct member *member, int status, const struct rusage *rusage);

/* Adds what an orphan of its process group used. */
void member_adopt_usage(struct member *member, const struct rusage *rusage);

void member_add_completion(struct arena *arena, struct member *member, struct usage usage);

static inline bool member_failed(const struct member *member)
{
    return member->history.outcome == OUTCOME_SIGNALED ||
           (member->workload->role == ROLE_SERVICE && member->life.counted_to_exit) ||
           (member->history.outcome == OUTCOME_EXITED && member->history.exit_code > 0);
}
