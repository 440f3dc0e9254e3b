#include "run/publish.h"

#include "run/budget.h"
#include "run/quality.h"
#include "run/window.h"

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

static struct record record_for(const struct run *run, enum record_type type, int64_t at_ns)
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
        (member->outcome == OUTCOME_NOT_STARTED && member->lives <= 1))
        return FLAW_NOT_STARTED;
    if (member->missed_window)
        return FLAW_IN_WARM_UP;
    if (span == SPAN_INTERVAL && member->budget.overshoot != UNKNOWN && member->last_tick_done)
        return FLAW_PAST_BUDGET;
    return FLAW_NONE;
}

static struct workload_record identity_of(const struct run *run, const struct member *member)
{
    struct workload_record w = workload_record_blank(member->index, member->workload);
    const int64_t start_ns =
        member->first_exec_ns != UNKNOWN ? member->first_exec_ns : member->first_left_ns;

    if (run->plan->queue && member->lives)
        w.cpus = member->cpus;
    w.pid = member->pid;
    w.outcome = member->outcome;
    w.exit_code = member->exit_code;
    w.signal = member->signal;
    w.error = member->error;
    w.restarts = member->lives ? member->lives - 1 : 0;
    w.counted_to_exit = member->counted_to_exit;
    if (run->released_ns && start_ns >= run->released_ns && !member->error)
        w.start_ns = start_ns - run->released_ns;
    if (member->load.span_ns)
        w.other_load = member->load.others;
    if (budget_applies(run->plan, member->workload))
        w.budget = (struct budget_result){run->plan->budget_event, run->plan->budget,
                                          member->budget.overshoot};
    return w;
}

static void fill(struct arena *arena, const struct run *run, const struct member *member,
                 struct tally tally, enum flaw flaw, struct workload_record *w)
{
    tally_spoil(&tally, flaw);
    /* As events, the times of rusage must cover the same span as the others. */
    w->counts = tally_counts(
        arena, &tally, member->meter.layout,
        w->means || (member->whole && member->counted_to_exit && member->lives == 1) ? w->usage
                                                                                     : NO_USAGE,
        run->plan->scale);
    if (flaw == FLAW_NONE) {
        w->wall_ns = tally.wall_ns;
        w->cpu_wait_ns = tally_waited_ns(&tally);
    }
}

static struct workload_record describe(struct arena *arena, const struct run *run,
                                       const struct member *member, enum span span)
{
    struct workload_record w = identity_of(run, member);

    if (span == SPAN_WINDOW && member->phase == PHASE_GONE &&
        member->outcome != OUTCOME_NOT_STARTED)
        w.usage = member->usage;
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
static void count_unfinished(const struct member *member, struct workload_record *w)
{
    const struct completions *done = &member->completions;
    const int64_t unfinished_ns = member->meter.life.wall_ns;
    const int64_t mean_ns = (done->tally.wall_ns + unfinished_ns) / (int64_t)(done->count + 1);

    if (member_is_overdue(member, unfinished_ns) && mean_ns > w->wall_ns + w->wall_ns / 50) {
        w->unfinished_wall_ns = unfinished_ns;
        w->wall_ns = mean_ns;
    }
}

static struct workload_record describe_means(struct arena *arena, const struct run *run,
                                             const struct member *member)
{
    const struct completions *done = &member->completions;
    struct workload_record w = identity_of(run, member);
    struct tally tally = tally_zero(arena, member->meter.layout->count);

    w.means = true;
    w.completion_wall_ns = done->wall_ns;
    w.completions = done->count;
    w.counted_to_exit = done->count > 0;
    if (!done->count) {
        fill(arena, run, member, tally, FLAW_NO_COMPLETION, &w);
        return w;
    }
    w.usage = done->usage;
    tally_add(&tally, &done->tally);
    fill(arena, run, member, tally, FLAW_NONE, &w);

    int64_t *const totals[] = {&w.wall_ns,
                               &w.cpu_wait_ns,
                               &w.usage.user_ns,
                               &w.usage.system_ns,
                               &w.usage.voluntary_switches,
                               &w.usage.involuntary_switches};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        divide(totals[i], done->count);
    for (size_t i = 0; i < w.counts.count; i++)
        count_divide(&w.counts.at[i], done->count);
    count_unfinished(member, &w);
    return w;
}

static void add_warnings(struct arena *arena, struct record *record, struct warnings warnings)
{
    for (size_t i = 0; i < warnings.count; i++)
        APPEND(arena, record->warnings.at, record->warnings.count, warnings.at[i]);
}

static void add_everyone(struct arena *arena, const struct run *run, struct record *record)
{
    const struct plan *plan = run->plan;

    record->count = plan->count;
    record->workloads = NEW_ARRAY(arena, struct workload_record, plan->count);
    add_warnings(arena, record, run->warnings);
    for (size_t i = 0; i < plan->count; i++) {
        const struct member *member = &run->members[i];
        const bool means =
            record->type == RECORD_FINAL && plan->restart && !plan->budget &&
            !member->workload->background && !member->workload->attached &&
            (plan->until != UNTIL_NAMED || i == plan->until_index || member->completions.count);

        record->workloads[i] =
            means ? describe_means(arena, run, member) : describe(arena, run, member, SPAN_WINDOW);
        add_warnings(arena, record, member->warnings);
    }
    system_report(arena, &run->system, SPAN_WINDOW, window_flaw(run), plan->scale, record);
}

static int64_t read_now(struct run *run)
{
    if (run_is_over(run))
        return run->window.closed_ns;
    window_read(run);
    return clock_now();
}

void publish_snapshot(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct record record = record_for(run, RECORD_SNAPSHOT, read_now(run));

    add_everyone(&scratch, run, &record);
    hand_over(run, &record);
}

void publish_interval(struct run *run)
{
    STACK_ARENA(scratch);
    const struct plan *plan = run->plan;
    const enum span span = plan->cumulative ? SPAN_WINDOW : SPAN_INTERVAL;
    const int64_t now_ns = read_now(run);
    struct record record = record_for(run, RECORD_INTERVAL, now_ns);

    record.interval_ns =
        now_ns - (plan->cumulative ? run->window.opened_ns : run->window.ticked_ns);
    run->window.ticked_ns = now_ns;
    for (struct member *member = run->members; member < run->members + plan->count; member++) {
        /* Of a queue, only the jobs that ran in this interval. */
        if (plan->queue && (!member->lives || member->last_tick_done))
            continue;
        APPEND(&scratch, record.workloads, record.count, describe(&scratch, run, member, span));
        meter_mark_tick(&member->meter);
        member->last_tick_done = member->meter.sealed || member->phase == PHASE_GONE;
    }
    system_report(&scratch, &run->system, span, FLAW_NONE, plan->scale, &record);
    for (size_t i = 0; i < run->system.count; i++)
        meter_mark_tick(&run->system.rows[i].meter);
    hand_over(run, &record);
}

void publish_job(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct record record = record_for(run, RECORD_JOB, clock_now());
    struct workload_record job = describe(&scratch, run, member, SPAN_WINDOW);

    record.workloads = &job;
    record.count = 1;
    add_warnings(&scratch, &record, member->warnings);
    quality_judge(&scratch, run, &record);
    hand_over(run, &record);
}

void publish_final(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct record record = record_for(run, RECORD_FINAL, run->window.closed_ns);
    struct sample_totals samples;

    record.ended_by = run->window.ending;
    record.signal = run->verdict.signal;
    record.paused_ns = run->paused_ns;
    record.stop_lag_ns = run->window.stop_lag_ns;
    record.start_skew_ns = quality_start_skew_ns(run);
    if (run->sink->recorder) {
        samples = recorder_take_totals(run->sink->recorder);
        record.samples = &samples;
    }
    add_everyone(&scratch, run, &record);
    quality_judge(&scratch, run, &record);
    hand_over(run, &record);
}

struct counted {
    struct run *run;
    const struct member *member;
};

static void publish_task(const struct counted *counted, struct record record,
                         const struct reading *readings)
{
    SCOPED_ARENA(scratch);
    const struct layout *layout = counted->member->meter.layout;
    struct workload_record owner = identity_of(counted->run, counted->member);
    struct tally tally = tally_zero(&scratch, layout->count);

    for (size_t i = 0; i < layout->count; i++)
        tally.readings[i] = layout->entries[i].event->source == SOURCE_KERNEL
                                ? readings[i]
                                : (struct reading){.flaw = FLAW_WHOLE_WORKLOAD};
    record.workloads = &owner;
    record.count = 1;
    record.process.counts =
        tally_counts(&scratch, &tally, layout, NO_USAGE, counted->run->plan->scale);
    counted->run->sink->take(counted->run->sink->context, &record);
}

static void publish_process(void *context, const struct census_entry *entry)
{
    const struct counted *counted = context;
    struct record record = record_for(counted->run, RECORD_PROCESS, clock_now());

    record.process = (struct process_record){.command = entry->command, .pid = entry->pid};
    publish_task(counted, record, entry->readings);
}

static void publish_switch(void *context, const struct stint *stint)
{
    const struct counted *counted = context;
    struct run *run = counted->run;
    struct record record = record_for(run, RECORD_SWITCH, stint->time_ns);

    record.process =
        (struct process_record){.pid = stint->pid, .tid = stint->tid, .cpu = stint->cpu};
    if (!run->window.opened_ns || stint->time_ns < run->window.opened_ns ||
        (run_is_over(run) && stint->time_ns > run->window.closed_ns))
        return;
    if (run_sink_state(run) == SINK_CONGESTED)
        run_warn(run, WARN_SLOW_READER,
                 "the report's reader fell behind, so some switches are left out. Write to a file");
    else
        publish_task(counted, record, stint->readings);
}

void publish_switches(struct run *run, struct member *member)
{
    if (member->stints && !run->aborted &&
        !stints_collect(member->stints, publish_switch, &(struct counted){run, member}))
        run_warn(run, WARN_MISATTRIBUTED,
                 "some switches came too fast to follow; their counts are in later records");
}

void publish_processes(struct run *run, struct member *member)
{
    if (member->census && !run->aborted)
        census_collect(member->census,
                       (struct census_reader){&(struct counted){run, member}, publish_process});
    publish_check_sink(run);
}

void publish_last_processes(struct run *run, struct member *member)
{
    publish_switches(run, member);
    if (!member->census || run->aborted || member->outcome == OUTCOME_NOT_STARTED)
        return;

    const struct census_doubts doubts =
        census_finish(member->census, member->meter.life.readings,
                      (struct census_reader){&(struct counted){run, member}, publish_process});
    if (member->workload->ready)
        run_warn_of(run, member, WARN_MISATTRIBUTED,
                    "worked before it was ready. Its processes' records include that, and its "
                    "total does not");
    if (doubts.merged)
        run_warn_of(run, member, WARN_MISATTRIBUTED,
                    "had processes that outlived the first, or ended too fast to follow. Their "
                    "counts are in the first process's record");
    if (doubts.strayed)
        run_warn_of(run, member, WARN_MOVED,
                    "ran on CPUs that are not its own, so its total is unknown. The record of a "
                    "process that left them and came back lacks its work there");
    if (doubts.dropped)
        run_warn_of(
            run, member, WARN_UNDERCOUNTED,
            "started a setuid or otherwise privileged program, whose work is not in its total");
    if (doubts.overran)
        run_warn_of(run, member, WARN_MISATTRIBUTED,
                    "forked just as its counting stopped, and the kernel counted on. The total is "
                    "right, but its last processes include work from after the end");
}
