#include "run/window/quality.h"

#include <sys/param.h>

#include "base/units.h"
#include "machine/affinity.h"
#include "run/window/intruder.h"
#include "run/window/other_load.h"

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
        stamped &= run->members[i].history.first_exec_ns != UNKNOWN ||
                   run->members[i].history.first_left_ns == UNKNOWN;

    for (const struct member *m = run->members; m < run->members + run->plan->count; m++) {
        int64_t start_ns = stamped ? m->history.first_exec_ns : m->history.first_left_ns;

        if (!workload_is_child(m->workload) || workload_is_awaited(m->workload) ||
            controls_are_set(&m->workload->controls))
            continue;
        if (start_ns == UNKNOWN) /* it had not started when the window closed */
            start_ns = run->window.closed_ns;
        first_ns = MIN(first_ns, start_ns);
        last_ns = MAX(last_ns, start_ns);
        count++;
    }
    return count > 1 ? last_ns - first_ns : UNKNOWN;
}

static const char *remedy_for_load(struct arena *arena, const struct run *run,
                                   const struct workload_record *worst)
{
    const char *intruder = intruder_name(arena, run, worst);

    if (intruder)
        return arena_printf(arena, ", above all %s: use quieter CPUs", intruder);
    if (workload_is_foreign(worst->workload) && worst->pid > 0)
        return arena_printf(arena, ": 'perfgroup why -p %d' names it", worst->pid);
    return ": use quieter CPUs";
}

static void judge_load(struct arena *arena, const struct run *run, struct record *record)
{
    const struct workload_record *worst = NULL;
    struct strings victims = {0};
    size_t count = 0;

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        if (!other_load_crowds(run_member_of(run, w), w, SPAN_WINDOW))
            continue;
        if (!worst || w->other_load > worst->other_load)
            worst = w;
        if (++count <= MOST_NAMED)
            strings_add(
                arena, &victims,
                arena_printf(arena, "%.0f%% for '%s'", 100 * w->other_load, w->workload->name));
    }
    if (count > MOST_NAMED)
        strings_add(arena, &victims, arena_printf(arena, "and %zu more", count - MOST_NAMED));
    if (worst)
        warnings_add(arena, &record->warnings, WARN_OTHER_LOAD, "other load took CPU time (%s)%s",
                     strings_join(arena, victims, ", "), remedy_for_load(arena, run, worst));
}

static void judge_edges(struct arena *arena, const struct run *run, struct record *record)
{
    const int64_t skew_ns = run->plan->stop.delay_ns ? 0 : MAX(record->window.start_skew_ns, 0);
    /* The completion that the end cuts short is left out, with its lag. */
    const int64_t lag_ns = run->plan->stop.restart ? 0 : MAX(record->window.stop_lag_ns, 0);
    const int64_t span_ns = run->window.closed_ns - run->window.opened_ns;

    if (record->count > 1 && run->window.opened_ns && !record->queued &&
        skew_ns + lag_ns > MAX(2 * MILLISECOND, span_ns / 50))
        warnings_add(arena, &record->warnings, WARN_WINDOW_EDGES,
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
        (run->plan->interval_ns || run->plan->counting.per_process || record->switchback) &&
        window->opened_ns && span_ns >= 100 * MILLISECOND && window->supervisor_ns > span_ns / 50)
        warnings_add(arena, &record->warnings, WARN_OWN_LOAD,
                     "perfgroup itself took CPU time from the workloads (%.0f%%): leave it a CPU",
                     100 * (double)window->supervisor_ns / (double)span_ns);
}

static void judge_overshoots(struct arena *arena, struct record *record)
{
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (w->budget.event && w->budget.overshoot > (int64_t)(w->budget.target / 100))
            warnings_add_about(arena, &record->warnings, WARN_OVERSHOOT, w->workload->name,
                               "overshot its budget (by %.1f%%): raise the budget",
                               100 * (double)w->budget.overshoot / (double)w->budget.target);
}

static void judge_cpus(struct arena *arena, const struct run *run, struct record *record)
{
    struct cpuset online = {0};

    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];

        if (w->wall_ns < 100 * MILLISECOND || !workload_is_child(w->workload) ||
            run_member_of(run, w)->load[SPAN_WINDOW].shares.span_ns)
            continue;
        online = online.count ? online : cpus_online(arena);
        if (online.count && !cpuset_within(w->cpus, online))
            warnings_add_about(
                arena, &record->warnings, WARN_MOVED, w->workload->name,
                "had a CPU that went offline, so it did not stay where it was pinned");
    }
}

/* Between an exit and the next exec, the others have the machine to themselves. */
static void judge_absences(struct arena *arena, const struct run *run, struct record *record)
{
    const int64_t span_ns = run->window.closed_ns - run->window.opened_ns;
    size_t measured = 0;

    for (size_t i = 0; i < record->count; i++)
        measured += workload_is_measured(record->workloads[i].workload);
    if (!run->window.opened_ns)
        return;
    for (size_t i = 0; i < record->count; i++) {
        const struct member *member = run_member_of(run, &record->workloads[i]);
        const struct meter *meter = &member->meter;
        const int64_t away_ns =
            span_ns - (meter->earlier.wall_ns + meter->life.wall_ns - meter->opening.wall_ns);

        const bool has_restarted =
            !run->plan->queue && (member->history.lives > 1 || member->interlude.had_helper);

        if (!has_restarted)
            continue;
        record->workloads[i].away_ns = MAX(away_ns, 0);
        if (measured > workload_is_measured(member->workload) &&
            (double)away_ns > MOST_ABSENCE * (double)span_ns && away_ns > 5 * MILLISECOND)
            warnings_add_about(arena, &record->warnings, WARN_ABSENT_NEIGHBOUR,
                               member->workload->name,
                               "was away between its restarts for %.0f%% of the time, and was no "
                               "load on the others then. Give it more work for each start%s",
                               100 * (double)away_ns / (double)span_ns,
                               member->interlude.had_helper ? ", or its hooks less" : "");
    }
}

static void judge_unfinished(struct arena *arena, struct record *record)
{
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (w->unfinished_wall_ns != UNKNOWN)
            warnings_add_about(arena, &record->warnings, WARN_CENSORED, w->workload->name,
                               "had a completion that was unfinished after %s, far longer than "
                               "usual. Its mean wall time counts that much, and is still too low",
                               format_duration(arena, (double)w->unfinished_wall_ns));
}

static void judge_shortfalls(struct arena *arena, const struct run *run, struct record *record)
{
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++)
        if (w->budget.event && w->budget.overshoot == UNKNOWN)
            warnings_add_about(arena, &record->warnings, WARN_BUDGET_MISSED, w->workload->name,
                               "did not reach its budget, so its numbers cover less work%s",
                               w->outcome == OUTCOME_EXITED && !run->plan->stop.restart
                                   ? ". Lower the budget, or add --restart"
                                   : "");
}

static void judge_pauses(struct arena *arena, const struct run *run, struct record *record)
{
    const bool of_job = record->type == RECORD_JOB;
    const int64_t paused_ns =
        of_job ? run_member_of(run, record->workloads)->life.paused_ns : run->paused_ns;

    if (paused_ns && of_job)
        warnings_add_about(arena, &record->warnings, WARN_SUSPENDED,
                           record->workloads->workload->name,
                           "was suspended for %s, which its wall time includes",
                           format_duration(arena, (double)paused_ns));
    else if (paused_ns)
        warnings_add(arena, &record->warnings, WARN_SUSPENDED,
                     "the run was suspended for %s, which wall times include",
                     format_duration(arena, (double)paused_ns));
}

static void judge_samples(struct arena *arena, struct record *record)
{
    const struct sample_totals *totals = record->window.samples;

    if (totals->partial)
        warnings_add(arena, &record->warnings, WARN_SLOW_READER,
                     "the recording's reader is behind, so its samples cannot be counted yet");
    if (totals->lost)
        warnings_add(arena, &record->warnings, WARN_SAMPLES_LOST,
                     "samples were lost (%ju): sample less often, or read faster",
                     (uintmax_t)totals->lost);
    else if (totals->overflowed)
        warnings_add(arena, &record->warnings, WARN_SAMPLES_LOST,
                     "samples may have been lost, and this kernel does not count them: sample less "
                     "often, or read faster");
    if (totals->throttled)
        warnings_add(arena, &record->warnings, WARN_THROTTLED,
                     "the kernel throttled the sampling (%ju times): sample less often",
                     (uintmax_t)totals->throttled);
    if (totals->stacks >= 20 && 2 * totals->broken_stacks > totals->stacks)
        warnings_add(arena, &record->warnings, WARN_BROKEN_STACKS,
                     "most stacks look broken (no frame pointers?): use --call-graph=dwarf");
}

void quality_judge(struct arena *arena, const struct run *run, struct record *record)
{
    other_load_fill_in(run, record, SPAN_WINDOW);
    judge_load(arena, run, record);
    judge_supervisor(arena, run, record);
    judge_overshoots(arena, record);
    judge_cpus(arena, run, record);

    judge_absences(arena, run, record);
    judge_unfinished(arena, record);
    judge_shortfalls(arena, run, record);
    /* No period of a switchback includes either. */
    if (!record->switchback) {
        judge_edges(arena, run, record);
        judge_pauses(arena, run, record);
    }
    if (record->window.samples)
        judge_samples(arena, record);
}
