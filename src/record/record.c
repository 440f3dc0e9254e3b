#include "record/record.h"

#include <signal.h>
#include <sys/param.h>

#include "record/derived.h"

struct record record_blank(enum record_type type)
{
    return (struct record){.type = type,
                           .interval_ns = UNKNOWN,
                           .window = {.start_skew_ns = UNKNOWN, .stop_lag_ns = UNKNOWN}};
}

struct workload_record workload_record_blank(size_t index, const struct workload *workload)
{
    return (struct workload_record){
        .index = index,
        .workload = workload,
        .cpus = workload->cpus,
        .pid = workload_is_child(workload) ? UNKNOWN : workload->target.pid,
        .exit_code = UNKNOWN,
        .signal = UNKNOWN,
        .start_ns = UNKNOWN,
        .wall_ns = UNKNOWN,
        .cpu_wait_ns = UNKNOWN,
        .first_cpu_ns = UNKNOWN,
        .unfinished_wall_ns = UNKNOWN,
        .away_ns = UNKNOWN,
        .other_load = UNKNOWN,
        .usage = NO_USAGE,
    };
}

bool workload_record_failed(const struct workload_record *workload)
{
    return workload->outcome == OUTCOME_SIGNALED || workload->fault ||
           (workload->workload->role == ROLE_SERVICE && workload->counted_to_exit) ||
           (workload->outcome == OUTCOME_EXITED && workload->exit_code > 0);
}

double record_storage_bytes(const struct record *record, const char *measure)
{
    double sum = 0;

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        for (const struct measure *m = w->measures.at; m < w->measures.at + w->measures.count; m++)
            if (m->kind == MEASURE_OTHER && same(m->name, measure) && m->value > 0)
                sum += m->value * (w->means ? (double)w->completions : 1);
    return sum;
}

const struct count *counts_find(struct counts counts, const char *event)
{
    for (size_t i = 0; i < counts.count; i++)
        if (same(counts.at[i].event, event))
            return &counts.at[i];
    return NULL;
}

/*
 * Task-clock; or else rusage, which covers the same work unless a budget cut the measuring short.
 */
static int64_t cpu_ns_of(const struct workload_record *w)
{
    const struct count *clock = counts_find(w->counts, "task-clock");

    if (clock && count_has_value(clock) && !clock->reason)
        return (int64_t)MIN(clock->value, INT64_MAX);
    return w->budget.event || w->usage.user_ns == UNKNOWN ? UNKNOWN
                                                          : w->usage.user_ns + w->usage.system_ns;
}

/*
 * What is left of the wall time. Where several threads ran or waited at once, that means nothing.
 */
static int64_t blocked_ns_of(const struct workload_record *w)
{
    const int64_t cpu_ns = cpu_ns_of(w);

    if (cpu_ns == UNKNOWN || w->cpu_wait_ns == UNKNOWN || w->wall_ns == UNKNOWN)
        return UNKNOWN;

    const double left = (double)w->wall_ns - (double)cpu_ns - (double)w->cpu_wait_ns;
    return left < -0.05 * (double)w->wall_ns ? UNKNOWN : (int64_t)MAX(left, 0);
}

struct measures workload_record_measures(struct arena *arena, const struct workload_record *w)
{
    const struct usage usage = w->budget.event ? NO_USAGE : w->usage;
    const struct measure others[] = {
        measure_of_known("cpu_wait", "ns", w->cpu_wait_ns),
        measure_of_known("blocked", "ns", blocked_ns_of(w)),
        measure_of_known("user", "ns", usage.user_ns),
        measure_of_known("system", "ns", usage.system_ns),
        measure_of_known("max_rss", "B", usage.max_rss_bytes),
    };
    const struct measures derived = measures_derived(arena, w->counts, w->wall_ns);
    struct measures all = {0};

    APPEND(arena, all.at, all.count,
           measure_of_known("wall", "ns", w->wall_ns > 0 ? w->wall_ns : UNKNOWN));
    APPEND(arena, all.at, all.count, measure_of_known("cpu", "ns", cpu_ns_of(w)));
    all.at[WALL_MEASURE].kind = MEASURE_WALL;
    all.at[CPU_MEASURE].kind = MEASURE_CPU;
    for (size_t i = 0; i < w->counts.count; i++)
        APPEND(arena, all.at, all.count, measure_of_count(&w->counts.at[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        APPEND(arena, all.at, all.count, others[i]);
    for (size_t i = 0; i < w->measures.count; i++) {
        struct measure measure = w->measures.at[i];

        if (measure_is_rate(measure.higher_is_better, measure.unit))
            measure.weight = (double)MAX(w->wall_ns, 1);
        APPEND(arena, all.at, all.count, measure);
    }
    for (size_t i = 0; i < derived.count; i++)
        APPEND(arena, all.at, all.count, derived.at[i]);
    return all;
}

const char *record_type_name(enum record_type type)
{
    static const char *const names[] = {"final",   "snapshot", "interval", "job",
                                        "process", "switch",   "plan",     "final"};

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

const char *fault_name(enum fault fault)
{
    static const char *const names[] = {NULL, "wrong-output", "leftover"};

    return names[fault];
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

bool job_failed(const struct workload_record *job)
{
    return workload_record_failed(job) || job->error || job->timed_out;
}

bool job_succeeded(const struct workload_record *job)
{
    return job->outcome == OUTCOME_EXITED && !job_failed(job);
}
