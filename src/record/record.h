/* What a run reports, as plain data. docs/formats.md describes each field. */
#pragma once

#include "machine/host.h"
#include "perf/count.h"
#include "plan/params.h"
#include "plan/plan.h"
#include "record/measure.h"
#include "record/periods.h"
#include "record/study_tag.h"

enum {
    SCHEMA = 1
};

enum record_type {
    RECORD_FINAL,
    RECORD_SNAPSHOT,
    RECORD_INTERVAL,
    RECORD_JOB,
    RECORD_PROCESS,
    RECORD_SWITCH,
    RECORD_PLAN,
    RECORD_PROFILE, /* what a study found by sampling a mix. It is stored as a final record */
};

enum ending {
    ENDING_NONE,
    ENDING_FIRST_EXIT,
    ENDING_ALL_EXITED,
    ENDING_NAMED_EXIT,
    ENDING_DURATION,
    ENDING_BUDGET,
    ENDING_TIMEOUT,
    ENDING_SIGNAL,
    ENDING_FAILURE,
};

enum outcome {
    OUTCOME_NOT_STARTED,
    OUTCOME_RUNNING,
    OUTCOME_EXITED,
    OUTCOME_SIGNALED,
    OUTCOME_STOPPED,
    OUTCOME_DETACHED,
};

/* Why a workload has failed although it exited with status 0. */
enum fault {
    FAULT_NONE,
    FAULT_WRONG_OUTPUT,
    FAULT_LEFTOVER, /* a job left processes running, which perfgroup had to kill */
};

/* Here and below, a number that was not measured is UNKNOWN. */
struct usage {
    int64_t user_ns, system_ns, max_rss_bytes, voluntary_switches, involuntary_switches;
};

#define NO_USAGE ((struct usage){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN})

struct budget_result {
    const char *event; /* NULL if it had no budget */
    uint64_t target;
    int64_t overshoot; /* UNKNOWN if it was not reached */
};

/* For more than this share of the time, a neighbour's absence puts a figure in doubt. */
#define MOST_ABSENCE 0.1

struct workload_record {
    size_t index;
    const struct workload *workload;
    struct cpuset cpus;
    pid_t pid;
    enum outcome outcome;
    int32_t exit_code, signal;
    enum fault fault;
    const char *error;      /* why it could not be started */
    const char *last_words; /* of a failure whose log is gone, or NULL. They are not stored */
    uint64_t restarts;
    bool counted_to_exit, timed_out;

    int64_t start_ns, wall_ns, cpu_wait_ns;
    double other_load;
    struct usage usage;
    struct params controls; /* as the kernel set them */
    struct counts counts;
    struct measures measures; /* any others that an instrument has taken */
    bool means;               /* the figures are means over these completions */
    const int64_t *completion_wall_ns;
    size_t completions;
    int64_t first_cpu_ns;       /* of the first of them */
    int64_t unfinished_wall_ns; /* of one more that the end cut short, if the mean counts it */
    int64_t away_ns;            /* of the window: between its restarts */
    struct budget_result budget;
};

struct cpu_record {
    uint32_t cpu;
    struct counts counts;
};

/* A process's life, or the time of its thread `tid` on `cpu` between two switches. */
struct process_record {
    const char *command;
    pid_t pid;
    struct counts counts;
    pid_t tid;
    uint32_t cpu;
};

struct sample_totals {
    uint64_t samples, lost, throttled;
    uint64_t stacks, broken_stacks; /* of user mode, by frame pointers */
    bool overflowed; /* a buffer was full, and the kernel did not say what that cost */
    bool partial;    /* the reader is behind, so not all samples have been seen */
};

/* What holds for every record of one invocation. */
struct setting {
    struct host host;
    struct sharings shared;
};

/* How a run's window ended, and how good it was. */
struct window_record {
    enum ending ended_by;
    int signal; /* that interrupted perfgroup, or 0 */
    int64_t start_skew_ns, stop_lag_ns, paused_ns;
    const struct sample_totals *samples; /* or NULL */
};

struct system_record {
    struct cpu_record *cpus;
    size_t count;
    struct counts total;
};

/* Of a list of jobs. The first includes the others, and those that have not ended. */
struct job_totals {
    uint64_t all, succeeded, failed;
    uint64_t earlier; /* of those that succeeded: before --resume */
};

struct record {
    enum record_type type;
    uint64_t run;
    time_t started;
    int64_t time_ns;
    bool queued; /* the workloads are the jobs of a queue */
    struct warnings warnings;
    struct workload_record *workloads; /* of a process or switch: the one that it belongs to */
    size_t count;
    struct system_record system;

    /* Each of these is blank but in the types named. */
    struct window_record window;                /* final */
    const struct study_tag *study;              /* final and profile, in a study */
    const struct switchback_record *switchback; /* final, of a switchback */
    int64_t interval_ns;                        /* interval: what it covers */
    struct process_record process;              /* process and switch */
    const struct plan *plan;                    /* plan */
    const struct job_totals *jobs;              /* final and snapshot, of a list of jobs */
};

static inline bool record_is_of_task(const struct record *record)
{
    return record->type == RECORD_PROCESS || record->type == RECORD_SWITCH;
}

/* With nothing measured. */
struct record record_blank(enum record_type type);
struct workload_record workload_record_blank(size_t index, const struct workload *workload);

/* For a job: it failed, was not started, or timed out; and it ran to a good end. */
bool job_failed(const struct workload_record *job);
bool job_succeeded(const struct workload_record *job);

/* Whether it exited non-zero, has a fault, or died of a signal that perfgroup did not send. */
bool workload_record_failed(const struct workload_record *workload);

enum {
    WALL_MEASURE,
    CPU_MEASURE
};

/* All of them: those two, the counters in their order, the others, and the derived. */
struct measures workload_record_measures(struct arena *arena, const struct workload_record *w);

/* The sum of "read_bytes" or "write_bytes" over its workloads and their completions. */
double record_storage_bytes(const struct record *record, const char *measure);

/* The first count with this name, or NULL. */
const struct count *counts_find(struct counts counts, const char *event);

const char *record_type_name(enum record_type type);
const char *ending_name(enum ending ending);
const char *outcome_name(enum outcome outcome);
const char *fault_name(enum fault fault);

/* "SIGINT". */
const char *signal_name(struct arena *arena, int signal);
