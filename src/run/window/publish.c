#include "run/window/publish.h"

#include "run/state/instrument.h"
#include "run/window/budget.h"
#include "run/window/overtime.h"
#include "run/window/quality.h"
#include "run/window/window.h"

void publish_check_sink(struct run *run)
{
    if (run_sink_state(run) == SINK_BROKEN)
        window_close(run, ENDING_FAILURE, clock_now());
}

static void hand_over(struct run *run, const struct record *record)
{
    if (!run->aborted)
        run->sink->take(run->sink->context, record);
    publish_check_sink(run);
}

struct record publish_begin(const struct run *run, enum record_type type, int64_t at_ns)
{
    struct record record = record_blank(type);

    record.run = run->number;
    record.started = run->started;
    record.time_ns = run->released_ns ? at_ns - run->released_ns : 0;
    record.queued = run->plan->queue;
    return record;
}

static enum flaw window_flaw(const struct run *run)
{
    return !run->released_ns        ? FLAW_NOT_STARTED
           : !run->window.opened_ns ? FLAW_IN_WARM_UP
                                    : FLAW_NONE;
}

static enum flaw span_flaw(const struct run *run, const struct member *member, enum span span)
{
    if (window_flaw(run))
        return window_flaw(run);
    if (!member->meter.total.wall_ns ||
        (member->history.outcome == OUTCOME_NOT_STARTED && member->history.lives <= 1))
        return FLAW_NOT_STARTED;
    if (member->history.missed_window)
        return FLAW_IN_WARM_UP;
    if (span == SPAN_INTERVAL && member->budget.overshoot != UNKNOWN &&
        member->history.last_tick_done)
        return FLAW_PAST_BUDGET;
    return FLAW_NONE;
}

struct workload_record publish_identity(const struct run *run, const struct member *member)
{
    struct workload_record w = workload_record_blank(member->index, member->workload);
    const int64_t start_ns = member->history.first_exec_ns != UNKNOWN
                                 ? member->history.first_exec_ns
                                 : member->history.first_left_ns;

    if (run->plan->queue && member->history.lives)
        w.cpus = member->cpus;
    if (run->plan->jobs.path)
        w.index = member->workload->job;
    w.timed_out = member->life.timed_out;
    w.pid = member->life.pid;
    w.outcome = member->history.outcome;
    w.exit_code = member->history.exit_code;
    w.signal = member->history.signal;
    w.error = member->history.error;
    w.fault = member->history.fault;
    w.last_words = member->start.last_words;
    w.restarts = member->history.lives ? member->history.lives - 1 : 0;
    w.counted_to_exit = member->life.counted_to_exit;
    if (run->released_ns && start_ns >= run->released_ns && !member->history.error)
        w.start_ns = start_ns - run->released_ns;
    if (member->load[SPAN_WINDOW].shares.span_ns)
        w.other_load = member->load[SPAN_WINDOW].shares.others;
    if (budget_applies(run->plan, member->workload))
        w.budget = (struct budget_result){run->plan->stop.budget_event, run->plan->stop.budget,
                                          member->budget.overshoot};
    return w;
}

static void fill(struct arena *arena, const struct run *run, const struct member *member,
                 struct totals totals, enum flaw flaw, struct workload_record *w)
{
    const bool usage_fits =
        w->means || totals.has_cgroup ||
        (member->life.whole && member->life.counted_to_exit && member->history.lives == 1);

    /* What rusage says of a client is not about the work. */
    if (member->client.name || totals.has_cgroup) {
        w->usage = NO_USAGE;
        w->first_cpu_ns = UNKNOWN;
    }
    if (totals.has_cgroup && flaw == FLAW_NONE) {
        w->usage.user_ns = totals.user_ns;
        w->usage.system_ns = totals.system_ns;
    }
    totals_spoil(&totals, flaw);
    /* As events, the times of rusage must cover the same span as the others. */
    w->counts = totals_counts(arena, &totals, member->meter.layout,
                              usage_fits ? w->usage : NO_USAGE, run->plan->counting.scale);
    if (flaw == FLAW_NONE) {
        w->wall_ns = totals.wall_ns;
        w->cpu_wait_ns = totals_waited_ns(&totals);
    }
}

static struct workload_record describe(struct arena *arena, const struct run *run,
                                       const struct member *member, enum span span)
{
    struct workload_record w = publish_identity(run, member);

    if (span == SPAN_WINDOW && member->life.phase == PHASE_GONE &&
        member->history.outcome != OUTCOME_NOT_STARTED)
        w.usage = member->history.usage;
    if (run->plan->switchback.period_ns && member->history.completions.count)
        w.first_cpu_ns = member->history.completions.first_cpu_ns;
    fill(arena, run, member, meter_span(arena, &member->meter, span), span_flaw(run, member, span),
         &w);
    return w;
}

static void divide(int64_t *total, size_t n)
{
    if (*total != UNKNOWN)
        *total = (int64_t)reading_scale((uint64_t)*total, 1, n);
}

/* An overdue completion that the end cut short took at least that long. Its counts stay out. */
static void count_unfinished(const struct run *run, const struct member *member,
                             struct workload_record *w)
{
    const struct completions *done = &member->history.completions;
    const int64_t unfinished_ns = member->meter.life.wall_ns;
    const int64_t mean_ns = (done->totals.wall_ns + unfinished_ns) / (int64_t)(done->count + 1);

    if (overtime_cut_short(run, member) && mean_ns > w->wall_ns + w->wall_ns / 50) {
        w->unfinished_wall_ns = unfinished_ns;
        w->wall_ns = mean_ns;
    }
}

static struct workload_record describe_means(struct arena *arena, const struct run *run,
                                             const struct member *member)
{
    const struct completions *done = &member->history.completions;
    struct workload_record w = publish_identity(run, member);
    struct totals totals = totals_zero(arena, member->meter.layout->count);

    w.means = true;
    w.completion_wall_ns = done->wall_ns;
    w.completions = done->count;
    w.counted_to_exit = done->count > 0;
    if (!done->count) {
        fill(arena, run, member, totals, FLAW_NO_COMPLETION, &w);
        return w;
    }
    w.usage = done->usage;
    w.first_cpu_ns = done->first_cpu_ns;
    totals_add(&totals, &done->totals);
    fill(arena, run, member, totals, FLAW_NONE, &w);

    int64_t *const sums[] = {&w.wall_ns,
                             &w.cpu_wait_ns,
                             &w.usage.user_ns,
                             &w.usage.system_ns,
                             &w.usage.voluntary_switches,
                             &w.usage.involuntary_switches};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        divide(sums[i], done->count);
    for (size_t i = 0; i < w.counts.count; i++)
        count_divide(&w.counts.at[i], done->count);
    count_unfinished(run, member, &w);
    return w;
}

static void add_warnings(struct arena *arena, struct record *record, struct warnings warnings)
{
    for (size_t i = 0; i < warnings.count; i++)
        APPEND(arena, record->warnings.at, record->warnings.count, warnings.at[i]);
}

static void add_everyone(struct arena *arena, struct run *run, struct record *record)
{
    const struct plan *plan = run->plan;

    add_warnings(arena, record, run->warnings);
    for (size_t i = 0; i < plan->count; i++) {
        struct member *member = &run->members[i];
        const bool means = record->type == RECORD_FINAL && member_has_means(member, plan);

        /* The jobs of a list have had their records. */
        if (plan->jobs.path &&
            (member->life.phase == PHASE_GONE || member->life.phase == PHASE_WAITING))
            continue;
        APPEND(arena, record->workloads, record->count,
               means ? describe_means(arena, run, member)
                     : describe(arena, run, member, SPAN_WINDOW));
        add_warnings(arena, record, member->warnings);
        if (record->type == RECORD_FINAL)
            instruments_report(run, member, arena, &record->workloads[record->count - 1],
                               &record->warnings);
    }
    system_report(arena, &run->system, SPAN_WINDOW, window_flaw(run), plan->counting.scale, record);
}

static int64_t read_now(struct run *run)
{
    if (run_is_over(run))
        return run->window.closed_ns;
    window_read(run);

    const int64_t now_ns = clock_now();
    window_read_schedules(run);
    return now_ns;
}

void publish_snapshot(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct record record = publish_begin(run, RECORD_SNAPSHOT, read_now(run));

    add_everyone(&scratch, run, &record);
    hand_over(run, &record);
}

void publish_interval(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct plan *plan = run->plan;
    const enum span span = plan->cumulative ? SPAN_WINDOW : SPAN_INTERVAL;
    const int64_t now_ns = read_now(run);
    struct record record = publish_begin(run, RECORD_INTERVAL, now_ns);

    record.interval_ns =
        now_ns - (plan->cumulative ? run->window.opened_ns : run->window.ticked_ns);
    run->window.ticked_ns = now_ns;
    for (struct member *member = run->members; member < run->members + plan->count; member++) {
        /* Of a queue, only the jobs that ran in this interval. */
        if (record.queued && (!member->history.lives || member->history.last_tick_done))
            continue;
        APPEND(&scratch, record.workloads, record.count, describe(&scratch, run, member, span));
        member_mark_tick(member);
    }
    system_report(&scratch, &run->system, span, FLAW_NONE, plan->counting.scale, &record);
    for (size_t i = 0; i < run->system.count; i++)
        meter_mark_tick(&run->system.rows[i].meter);
    hand_over(run, &record);
}

struct workload_record publish_stretch(struct arena *arena, struct run *run, struct member *member)
{
    struct workload_record w = describe(arena, run, member, SPAN_INTERVAL);

    instruments_report_stretch(run, member, arena, &w);
    return w;
}

void publish_job(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct record record = publish_begin(run, RECORD_JOB, clock_now());
    struct workload_record job = describe(&scratch, run, member, SPAN_WINDOW);

    record.workloads = &job;
    record.count = 1;
    add_warnings(&scratch, &record, member->warnings);
    instruments_report(run, member, &scratch, &job, &record.warnings);
    quality_judge(&scratch, run, &record);
    hand_over(run, &record);
}

void publish_final(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct record record = publish_begin(run, RECORD_FINAL, run->window.closed_ns);
    struct sample_totals samples;

    record.window.ended_by = run->window.ending;
    record.window.signal = run->conclusion.signal;
    record.window.paused_ns = run->paused_ns;
    record.window.stop_lag_ns = run->window.stop_lag_ns;
    record.window.start_skew_ns = quality_start_skew_ns(run);
    if (run->sink->recorder) {
        samples = recorder_take_totals(run->sink->recorder);
        record.window.samples = &samples;
    }
    if (run->plan->switchback.period_ns)
        record.switchback = &run->switchback.record;
    add_everyone(&scratch, run, &record);
    quality_judge(&scratch, run, &record);
    hand_over(run, &record);
}
