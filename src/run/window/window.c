#include "run/window/window.h"

#include <sys/param.h>

#include "run/state/family.h"
#include "run/state/instrument.h"
#include "run/window/other_load.h"

void window_read(struct run *run)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->life.phase == PHASE_RUNNING)
            member_read(run->active[i], READ_WAITING);
    system_read(&run->system);
}

void window_read_schedules(struct run *run)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->life.phase == PHASE_RUNNING ||
            run->active[i]->life.phase == PHASE_EXITING)
            family_read_schedule(run->active[i]);
}

static void mark_opening(struct run *run)
{
    for (struct member *member = run->members; member < run->members + run->plan->count; member++)
        member_mark_opening(member, plan_restarts(run->plan, member->workload));
    for (size_t i = 0; i < run->system.count; i++)
        meter_mark_opening(&run->system.rows[i].meter);
}

static int64_t after(int64_t start_ns, int64_t span_ns)
{
    return span_ns ? start_ns + span_ns : NEVER;
}

void window_open(struct run *run)
{
    const struct plan *plan = run->plan;

    /* The slow reads come first, so that the window starts right after the counters are read. */
    window_read(run);
    window_read_schedules(run);
    other_load_mark(run, SPAN_WINDOW);
    run->window.supervisor_ns = clock_cpu_used();
    window_read(run);
    mark_opening(run);

    const int64_t now_ns = clock_now();
    run->window.opened_ns = run->window.ticked_ns = now_ns;
    sampler_open_window(run->system_sampler, now_ns);
    for (size_t i = 0; i < run->active_count; i++)
        instruments_start(run, run->active[i], now_ns);
    run->due_ns[DUE_OPENING] = NEVER;
    run->due_ns[DUE_DURATION] = after(now_ns, plan->stop.duration_ns);
    run->due_ns[DUE_TICK] = after(now_ns, plan->interval_ns);
    run->due_ns[DUE_BUDGET] = plan->stop.budget ? now_ns + MILLISECOND : NEVER;
    run->due_ns[DUE_QUARTER] = plan->switchback.period_ns ? now_ns + SWITCHBACK_LEAD_IN : NEVER;
}

void window_release(struct run *run)
{
    run->started = time(NULL);
    if (!run->plan->stop.delay_ns)
        window_open(run);
    run->released_ns = run->window.opened_ns ? run->window.opened_ns : clock_now();
    run->due_ns[DUE_OPENING] = after(run->released_ns, run->plan->stop.delay_ns);
}

static bool needs_read(const struct member *member, int64_t due_ns)
{
    return member->life.phase == PHASE_RUNNING &&
           (member->meter.anywhere || member->meter.read_ns < due_ns);
}

void window_peek(struct run *run, const struct member *except, int64_t due_ns)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i] != except && !run->active[i]->meter.anywhere &&
            needs_read(run->active[i], due_ns))
            member_read(run->active[i], READ_AT_ONCE);
    if (run->system.count && run->system.rows[0].meter.read_ns < due_ns)
        system_read(&run->system);
}

/* One that ended in the same moment as the first is no survivor. */
static void notice_exit(struct member *member)
{
    const int64_t end_ns = member_last_sign(member);

    if (end_ns != UNKNOWN && end_ns <= member->meter.read_ns &&
        !process_live_thread(member->life.pid)) {
        member->meter.life.wall_ns = 0;
        member_read_at_exit(member, end_ns);
    }
}

/* Returns when the last of them was read, or 0 if there are none. */
static int64_t read_survivors(struct run *run, int64_t due_ns)
{
    int64_t last_ns = 0;

    window_peek(run, NULL, due_ns);
    for (size_t i = 0; i < run->active_count; i++)
        if (needs_read(run->active[i], due_ns))
            member_read(run->active[i], READ_LAST);
    for (size_t i = 0; i < run->active_count; i++) {
        struct member *member = run->active[i];

        instruments_stop(run, member);
        if (member->life.phase == PHASE_RUNNING)
            notice_exit(member);
        if (member->life.phase == PHASE_RUNNING && !member->meter.sealed)
            last_ns = MAX(last_ns, member->meter.read_ns);
    }
    return last_ns;
}

void window_close(struct run *run, enum ending ending, int64_t due_ns)
{
    struct window *window = &run->window;

    if (run_is_over(run))
        return;
    window->ending = ending;
    window->closed_ns = due_ns;
    if (!run->released_ns)
        return;

    const int64_t last_ns = read_survivors(run, due_ns);
    /* What ended the window may be noticed only after a later tick. */
    window->closed_ns = MAX(MAX(due_ns, last_ns), window->ticked_ns);
    window->stop_lag_ns = last_ns ? last_ns - due_ns : UNKNOWN;
    if (run->system.count)
        window->closed_ns = MAX(window->closed_ns, run->system.rows[0].meter.read_ns);

    window->supervisor_ns = clock_cpu_used() - window->supervisor_ns;
    sampler_close_window(run->system_sampler, window->closed_ns);
    other_load_measure(run, SPAN_WINDOW);
    window_read_schedules(run);

    for (size_t i = 0; i < run->plan->count; i++)
        run->members[i].meter.sealed = true;
}

void run_fail(struct run *run, const struct error *err)
{
    conclusion_add(&run->conclusion, err);
    window_close(run, ENDING_FAILURE, clock_now());
}

void run_abort(struct run *run, const struct error *err)
{
    run->aborted = true;
    run_fail(run, err);
}
