#include "run/quality.h"

#include <sys/param.h>

#include "base/units.h"
#include "machine/affinity.h"

enum {
    MOST_NAMED = 3
};

int64_t quality_start_skew_ns(const struct run *run)
{
    int64_t first_ns = NEVER;
    int64_t last_ns = 0;
    size_t count = 0;
    bool stamped = true;

    if (run->plan->queue || !run->released_ns)
        return UNKNOWN;
    for (size_t i = 0; i < run->plan->count; i++)
        stamped &=
            run->members[i].first_exec_ns != UNKNOWN || run->members[i].first_left_ns == UNKNOWN;

    for (const struct member *m = run->members; m < run->members + run->plan->count; m++) {
        int64_t start_ns = stamped ? m->first_exec_ns : m->first_left_ns;

        if (m->workload->attached || m->workload->ready)
            continue;
        if (start_ns == UNKNOWN) /* it had not started when the window closed */
            start_ns = run->window.closed_ns;
        first_ns = MIN(first_ns, start_ns);
        last_ns = MAX(last_ns, start_ns);
        count++;
    }
    return count > 1 ? last_ns - first_ns : UNKNOWN;
}

/* Others may use a CPU while the workload sleeps, and take nothing from it. */
static bool was_crowded(const struct member *member, const struct workload_record *w)
{
    const struct load load = member->load;
    const double waited =
        w->cpu_wait_ns > 0 && w->wall_ns > 0 ? (double)w->cpu_wait_ns / (double)w->wall_ns : 0;

    return load.others >= 0.05 && load.others * (double)load.span_ns >= 3 * CPU_TIME_STEP &&
           (waited + load.stolen >= 0.02 || load.idle < 0.05) && !member->workload->background;
}

static void judge_load(struct arena *arena, const struct run *run, struct record *record)
{
    struct strings victims = {0};
    size_t count = 0;

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (was_crowded(&run->members[w->index], w) && ++count <= MOST_NAMED)
            strings_add(
                arena, &victims,
                arena_printf(arena, "%.0f%% for '%s'", 100 * w->other_load, w->workload->name));
    if (count > MOST_NAMED)
        strings_add(arena, &victims, arena_printf(arena, "and %zu more", count - MOST_NAMED));
    if (count)
        strings_add_once(arena, &record->warnings,
                         "other load took CPU time (%s): use quieter CPUs",
                         strings_join(arena, victims, ", "));
}

static void judge_edges(struct arena *arena, const struct run *run, struct record *record)
{
    const int64_t skew_ns = run->plan->delay_ns ? 0 : MAX(record->start_skew_ns, 0);
    /* The completion that the end cuts short is left out, with its lag. */
    const int64_t lag_ns = run->plan->restart ? 0 : MAX(record->stop_lag_ns, 0);
    const int64_t span_ns = run->window.closed_ns - run->window.opened_ns;

    if (record->count > 1 && run->window.opened_ns && !run->plan->queue &&
        skew_ns + lag_ns > MAX(2 * MILLISECOND, span_ns / 50))
        strings_add_once(arena, &record->warnings,
                         "start skew (%s) and stop lag (%s) are %.0f%% of the window: run longer",
                         format_duration(arena, (double)skew_ns),
                         format_duration(arena, (double)lag_ns),
                         MIN(100 * (double)(skew_ns + lag_ns) / (double)span_ns, 100));
}

static void judge_supervisor(struct arena *arena, const struct run *run, struct record *record)
{
    const struct window *window = &run->window;
    const int64_t span_ns = window->closed_ns - window->opened_ns;

    if (record->type == RECORD_FINAL && !run->has_own_cpu &&
        (run->plan->interval_ns || run->plan->per_process) && window->opened_ns &&
        span_ns >= 100 * MILLISECOND && window->supervisor_ns > span_ns / 50)
        strings_add_once(
            arena, &record->warnings,
            "perfgroup itself took CPU time from the workloads (%.0f%%): leave it a CPU",
            100 * (double)window->supervisor_ns / (double)span_ns);
}

static void judge_overshoots(struct arena *arena, struct record *record)
{
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (w->budget.event && w->budget.overshoot > (int64_t)(w->budget.target / 100))
            strings_add_once(
                arena, &record->warnings, "'%s' overshot its budget (by %.1f%%): raise the budget",
                w->workload->name, 100 * (double)w->budget.overshoot / (double)w->budget.target);
}

static void judge_cpus(struct arena *arena, const struct run *run, struct record *record)
{
    struct cpuset online = {0};

    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];

        if (w->wall_ns < 100 * MILLISECOND || w->workload->attached ||
            run->members[w->index].load.span_ns)
            continue;
        online = online.count ? online : cpus_online(arena);
        if (online.count && !cpuset_within(w->cpus, online))
            strings_add_once(arena, &record->warnings,
                             "a CPU of '%s' went offline, so it did not stay where it was pinned",
                             w->workload->name);
    }
}

static void judge_shortfalls(struct arena *arena, const struct run *run, struct record *record)
{
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (w->budget.event && w->budget.overshoot == UNKNOWN)
            strings_add_once(arena, &record->warnings,
                             "'%s' did not reach its budget, so its figures cover less work%s",
                             w->workload->name,
                             w->outcome == OUTCOME_EXITED && !run->plan->restart
                                 ? ". Lower the budget, or add --restart"
                                 : "");
    if (run->paused_ns)
        strings_add_once(arena, &record->warnings,
                         "the run was suspended for %s, which wall times include",
                         format_duration(arena, (double)run->paused_ns));
}

static void judge_samples(struct arena *arena, struct record *record)
{
    const struct sample_totals *totals = record->samples;

    if (totals->partial)
        strings_add_once(arena, &record->warnings,
                         "the recording's reader is behind, so its samples cannot be counted yet");
    if (totals->lost)
        strings_add_once(arena, &record->warnings,
                         "samples were lost (%ju): sample less often, or read faster",
                         (uintmax_t)totals->lost);
    if (totals->throttled)
        strings_add_once(arena, &record->warnings,
                         "the kernel throttled the sampling (%ju times): sample less often",
                         (uintmax_t)totals->throttled);
    if (totals->stacks >= 20 && 2 * totals->broken_stacks > totals->stacks)
        strings_add_once(arena, &record->warnings,
                         "most stacks look broken (no frame pointers?): use --call-graph=dwarf");
}

void quality_judge(struct arena *arena, const struct run *run, struct record *record)
{
    judge_load(arena, run, record);
    judge_edges(arena, run, record);
    judge_supervisor(arena, run, record);
    judge_overshoots(arena, record);
    judge_cpus(arena, run, record);
    judge_shortfalls(arena, run, record);
    if (record->samples)
        judge_samples(arena, record);
}
