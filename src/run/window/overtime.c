#include "run/window/overtime.h"

#include <sys/param.h>

/* A stalled completion gets as long again as it has had, and at least this. */
#define SHORTEST_OVERTIME (200 * MILLISECOND)

/* All that was asked for is done, so reaching the timeout is no longer a failure. */
static void begin_overtime(struct run *run, int64_t until_ns)
{
    if (run->due_ns[DUE_OVERTIME] != NEVER)
        return;
    run->due_ns[DUE_OVERTIME] = MIN(until_ns, run->due_ns[DUE_TIMEOUT]);
    run->due_ns[DUE_TIMEOUT] = NEVER;
}

static void await_overdue(struct run *run, const struct member *last, int64_t end_ns)
{
    int64_t longest_ns = 0;

    for (size_t i = 0; i < run->active_count; i++) {
        struct member *other = run->active[i];

        if (other == last || other->life.phase != PHASE_RUNNING ||
            !workload_is_measured(other->workload))
            continue;
        member_last_sign(other);
        if (other->life.began_ns != UNKNOWN &&
            member_is_overdue(other, end_ns - other->life.began_ns)) {
            stop_await(&run->rule, other->index);
            longest_ns = MAX(longest_ns, end_ns - other->life.began_ns);
        }
    }
    run->none_overdue = !longest_ns;
    if (!run->none_overdue)
        begin_overtime(run, end_ns + MAX(longest_ns, SHORTEST_OVERTIME));
}

static void await_blocks(struct run *run, const struct member *last)
{
    if (run->switchback.has_enough)
        return;
    stop_await(&run->rule, last->index);
    begin_overtime(run, NEVER);
}

void overtime_consider(struct run *run, const struct member *member, int64_t end_ns)
{
    const struct plan *plan = run->plan;

    if (!plan->stop.restart || plan->stop.budget || run_is_over(run) || !run->window.opened_ns ||
        !workload_is_child(member->workload) ||
        stop_foresee(&run->rule, member->index) != ENDING_ALL_EXITED)
        return;
    if (plan->switchback.period_ns)
        await_blocks(run, member);
    else if (end_ns - run->window.opened_ns < plan->stop.least_ns)
        stop_await(&run->rule, member->index);
    else
        await_overdue(run, member, end_ns);
}

bool overtime_cut_short(const struct run *run, const struct member *member)
{
    /*
     * One that passed the mark only while the end was being carried out has had no time to finish.
     */
    return (!run->none_overdue || !workload_is_measured(member->workload)) &&
           member_is_overdue(member, member->meter.life.wall_ns);
}
