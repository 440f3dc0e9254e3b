#include "record/record.h"

#include <signal.h>

struct record record_blank(enum record_type type)
{
    return (struct record){
        .type = type, .interval_ns = UNKNOWN, .start_skew_ns = UNKNOWN, .stop_lag_ns = UNKNOWN};
}

struct workload_record workload_record_blank(size_t index, const struct workload *workload)
{
    return (struct workload_record){
        .index = index,
        .workload = workload,
        .cpus = workload->cpus,
        .pid = workload->attached ? workload->attached : UNKNOWN,
        .exit_code = UNKNOWN,
        .signal = UNKNOWN,
        .start_ns = UNKNOWN,
        .wall_ns = UNKNOWN,
        .cpu_wait_ns = UNKNOWN,
        .unfinished_wall_ns = UNKNOWN,
        .other_load = UNKNOWN,
        .usage = NO_USAGE,
    };
}

bool workload_record_failed(const struct workload_record *workload)
{
    return workload->outcome == OUTCOME_SIGNALED ||
           (workload->outcome == OUTCOME_EXITED && workload->exit_code > 0);
}

const struct count *counts_find(struct counts counts, const char *event)
{
    for (size_t i = 0; i < counts.count; i++)
        if (same(counts.at[i].event, event))
            return &counts.at[i];
    return NULL;
}

const char *record_type_name(enum record_type type)
{
    static const char *const names[] = {"final",   "snapshot", "interval", "job",
                                        "process", "switch",   "plan"};

    return names[type];
}

const char *ending_name(enum ending ending)
{
    static const char *const names[] = {NULL,         "first-exit", "all-exited",
                                        "named-exit", "duration",   "budget",
                                        "timeout",    "signal",     "failure"};

    return names[ending];
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"not-started", "running", "exited",
                                        "signaled",    "stopped", "detached"};

    return names[outcome];
}

const char *trial_kind_name(enum trial_kind kind)
{
    static const char *const names[] = {"solo", "control", "mix", "profile"};

    return names[kind];
}

const char *signal_name(struct arena *arena, int signal)
{
#define NAMED(name) [name] = #name
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),   NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),   NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2),  NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGCHLD), NAMED(SIGCONT),  NAMED(SIGSTOP), NAMED(SIGTSTP), NAMED(SIGTTIN),
        NAMED(SIGTTOU), NAMED(SIGURG),   NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM),
        NAMED(SIGPROF), NAMED(SIGWINCH), NAMED(SIGPOLL), NAMED(SIGPWR),  NAMED(SIGSYS)};

    return (size_t)signal < COUNT_OF(names) && names[signal]
               ? names[signal]
               : arena_printf(arena, "signal %d", signal);
}
