#include "run/switchback.h"

#include <math.h>
#include <sys/param.h>

#include "base/random.h"
#include "run/instruments/progress.h"
#include "run/life/pausing.h"
#include "run/period_length.h"
#include "run/state/family.h"
#include "run/window/other_load.h"
#include "run/window/publish.h"
#include "run/window/window.h"
#include "switchback/pace.h"

static struct period *present_period(const struct switchback *s)
{
    return &s->block.periods[s->position];
}

static bool runs_in(const struct period *period, const struct member *member)
{
    return period->alone == ALL_TOGETHER || period->alone == member->index ||
           member->workload->role == ROLE_SERVICE;
}

/* Gives what each workload has done since the last call to the present quarter, if there is one. */
static void read_quarter(struct run *run)
{
    const struct switchback *s = &run->switchback;

    for (struct member *m = run->members; m < run->members + run->plan->count; m++) {
        const struct stretch before = m->progress.at_quarter;

        if (m->life.phase == PHASE_RUNNING)
            member_read(m, READ_WAITING);

        const struct stretch now = {progress_read(run, m), m->meter.total.wall_ns};
        m->progress.at_quarter = now;
        if (s->block.count && runs_in(present_period(s), m))
            present_period(s)->parts[m->index].quarters[s->quarter] =
                (struct stretch){now.progress - before.progress, now.wall_ns - before.wall_ns};
    }
}

static void end_washout(struct run *run)
{
    SCOPED_ARENA(scratch);

    window_read_schedules(run);
    other_load_mark(run, SPAN_INTERVAL);
    for (struct member *m = run->members; m < run->members + run->plan->count; m++) {
        publish_stretch(&scratch, run, m);
        member_mark_tick(m);
        m->pause.spent_ns = family_spent(m, run->plan).cpu_ns;
    }
}

static void keep_part(struct arena *arena, const struct member *member,
                      const struct workload_record *w, struct period_part *part)
{
    part->ran = true;
    part->cpu_wait_ns = w->cpu_wait_ns;
    part->other_load = w->other_load >= 0 ? w->other_load : NAN;
    part->is_crowded = other_load_crowds(member, w, SPAN_INTERVAL);
    part->values = NEW_ARRAY(arena, double, w->counts.count + w->measures.count);
    for (size_t i = 0; i < w->counts.count; i++)
        part->values[part->value_count++] = measure_of_count(&w->counts.at[i]).value;
    for (size_t i = 0; i < w->measures.count; i++)
        part->values[part->value_count++] = w->measures.at[i].value;
}

static void end_period(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct period *period = present_period(&run->switchback);
    struct record record = record_blank(RECORD_INTERVAL);

    window_read_schedules(run);
    other_load_measure(run, SPAN_INTERVAL);
    for (struct member *m = run->members; m < run->members + run->plan->count; m++)
        APPEND(&scratch, record.workloads, record.count, publish_stretch(&scratch, run, m));
    other_load_fill_in(run, &record, SPAN_INTERVAL);
    for (struct member *m = run->members; m < run->members + run->plan->count; m++) {
        const int64_t cpu_ns = MAX(family_spent(m, run->plan).cpu_ns - m->pause.spent_ns, 0);

        if (runs_in(period, m)) {
            keep_part(&run->arena, m, &record.workloads[m->index], &period->parts[m->index]);
            period->parts[m->index].cpu_ns = cpu_ns;
        } else {
            m->pause.leaked_ns += cpu_ns;
        }
    }
}

static void begin_period(struct run *run)
{
    struct switchback *s = &run->switchback;
    struct period *period = present_period(s);

    for (struct member *m = run->members; m < run->members + run->plan->count; m++)
        if (!runs_in(period, m))
            pausing_stop(run, m);
    for (struct member *m = run->members; m < run->members + run->plan->count; m++)
        if (runs_in(period, m))
            pausing_continue(run, m);
    for (size_t i = 0; i < run->plan->count; i++)
        period->parts[i].progress_before = run->members[i].progress.total;

    const int64_t now_ns = clock_now();
    period->start_ns = now_ns - run->released_ns;
    s->quarter = 0;
    run->due_ns[DUE_QUARTER] = now_ns + s->block.period_ns / QUARTERS +
                               period_jitter_ns(&s->random, s->block.period_ns, s->record.count);
}

/*
 * Puts it at a random place among those that the block has. But a long block ends with all
 * together, or a slow effect would linger into the time alone that it is to be set against.
 */
static void add_period(struct run *run, size_t alone)
{
    struct switchback *s = &run->switchback;
    const struct period period = {
        alone, .parts = NEW_ARRAY(&run->arena, struct period_part, run->plan->count)};
    const size_t place = s->block.is_long && alone == ALL_TOGETHER
                             ? s->block.count
                             : (size_t)random_below(&s->random, s->block.count + 1);

    APPEND(&run->arena, s->block.periods, s->block.count, period);
    s->block.periods[s->block.count - 1] = s->block.periods[place];
    s->block.periods[place] = period;
}

static void begin_block(struct run *run, struct next_block next)
{
    struct switchback *s = &run->switchback;

    s->block = (struct period_block){next.period_ns, .is_long = next.is_long};
    s->position = 0;
    for (size_t i = 0; i < run->plan->count; i++)
        if (workload_is_measured(&run->plan->workloads[i]))
            add_period(run, i);
    add_period(run, ALL_TOGETHER);
    begin_period(run);
}

static void describe_progress(struct run *run)
{
    struct switchback_record *record = &run->switchback.record;

    if (!record->progress)
        record->progress = NEW_ARRAY(&run->arena, struct progress_record, run->plan->count);
    record->workloads = run->plan->count;
    for (size_t i = 0; i < run->plan->count; i++)
        record->progress[i] = progress_describe(&run->members[i]);
}

static void keep_block(struct run *run)
{
    struct switchback *s = &run->switchback;

    APPEND(&run->arena, s->record.blocks, s->record.count, s->block);
    s->block.count = 0;
    describe_progress(run);
}

static bool all_have_finished(const struct run *run)
{
    for (const struct member *m = run->members; m < run->members + run->plan->count; m++)
        if (workload_is_measured(m->workload) &&
            m->history.completions.count < run->plan->stop.completions)
            return false;
    return true;
}

/* A neighbour that is meant to run for ever would keep the study waiting without a word. */
static void tell_of_straggler(struct run *run)
{
    enum {
        MANY_COMPLETIONS = 3
    };
    SCOPED_ARENA(scratch);
    const struct member *unfinished = NULL;
    size_t most = 0;

    for (const struct member *m = run->members; m < run->members + run->plan->count; m++) {
        most = MAX(most, m->history.completions.count);
        if (workload_is_measured(m->workload) && !m->history.completions.count)
            unfinished = m;
    }
    if (!unfinished || most < MANY_COMPLETIONS || run->switchback.record.count < ENOUGH_BLOCKS ||
        run->plan->stop.duration_ns || run->switchback.has_told_of_straggler || !run->sink->alert)
        return;
    run->switchback.has_told_of_straggler = true;
    run->sink->alert(run->sink->context,
                     arena_printf(&scratch,
                                  "the run goes on until '%s' has finished. If it never does, add "
                                  "--duration, or --set %s.background=true",
                                  unfinished->workload->name, unfinished->workload->name));
}

static void end_block(struct run *run)
{
    keep_block(run);

    const struct next_block next = period_length_choose(run);
    run->switchback.has_enough = next.has_enough;
    if (next.has_enough && all_have_finished(run)) {
        window_close(run, ENDING_ALL_EXITED, clock_now());
        return;
    }
    tell_of_straggler(run);
    begin_block(run, next);
}

void switchback_step(struct run *run)
{
    struct switchback *s = &run->switchback;

    read_quarter(run);
    if (!s->block.count) {
        begin_block(run, (struct next_block){.period_ns = MAX(switchback_period_ns(&s->record),
                                                              run->plan->switchback.period_ns)});
    } else if (++s->quarter < QUARTERS) {
        if (s->quarter == WASHOUT_QUARTERS)
            end_washout(run);
        run->due_ns[DUE_QUARTER] = clock_now() + s->block.period_ns / QUARTERS;
    } else {
        end_period(run);
        if (++s->position < s->block.count)
            begin_period(run);
        else
            end_block(run);
    }
}

void switchback_use_remainder(struct run *run)
{
    const struct switchback *s = &run->switchback;

    if (s->position + 1 != s->block.count || s->quarter + 1 != QUARTERS ||
        run->due_ns[DUE_QUARTER] - clock_now() > s->block.period_ns / QUARTERS * 3 / 4)
        return;
    read_quarter(run);
    end_period(run);
    keep_block(run);
}

void switchback_break_off(struct run *run)
{
    if (!run->plan->switchback.period_ns)
        return;
    for (struct member *m = run->members; m < run->members + run->plan->count; m++)
        pausing_continue(run, m);
    run->switchback.block.count = 0;
    if (run->window.opened_ns)
        run->due_ns[DUE_QUARTER] = clock_now() + SWITCHBACK_LEAD_IN;
}

void switchback_conclude(struct run *run)
{
    if (!run->plan->switchback.period_ns)
        return;
    describe_progress(run);
    for (struct member *m = run->members; m < run->members + run->plan->count; m++) {
        const struct pause *pause = &m->pause;
        const double measured_ns = (double)pause->all_ns * (QUARTERS - WASHOUT_QUARTERS) / QUARTERS;

        pausing_end(m);
        if ((double)pause->leaked_ns > MOST_CPU_WHILE_PAUSED * measured_ns + 10 * MILLISECOND)
            member_warn(
                m, WARN_NOT_IN_FORCE,
                "went on working while it was paused, so the others were not alone. Does "
                "it have long hooks, or processes of another user? Does something continue it?");
    }
}
