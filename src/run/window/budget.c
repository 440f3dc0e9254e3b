#include "run/window/budget.h"

#include <sys/param.h>

#include "run/state/family.h"
#include "run/state/instrument.h"
#include "run/window/window.h"

/*
 * For a budget of a second: from below 80%, no sudden burst gets there between two looks, and above
 * that the overshoot stays under 0.5%.
 */
#define LONGEST_PAUSE (50 * MILLISECOND)
#define LONGEST_PAUSE_WHEN_NEAR (5 * MILLISECOND)
#define SHORTEST_PAUSE (200 * MICROSECOND)

bool budget_prepare(const struct plan *plan, struct member *member, struct error *err)
{
    const struct layout *layout = member->meter.layout;

    if (!budget_applies(plan, member->workload))
        return true;
    for (size_t i = 0; i < layout->count; i++) {
        const struct layout_entry *entry = &layout->entries[i];

        if (!same(entry->event->name, plan->stop.budget_event))
            continue;
        member->budget.entry = i;
        if (entry->event->source != SOURCE_KERNEL)
            return FAIL(err, STATUS_USAGE, "--budget: '%s' is no counter. For time, use --duration",
                        plan->stop.budget_event);
        return entry->opens || FAIL(err, STATUS_FAILED, "--budget: cannot count '%s': %s",
                                    plan->stop.budget_event, entry->blank.reason);
    }
    return FAIL(err, STATUS_USAGE, "--budget: '%s' is not one event. Name a single one",
                plan->stop.budget_event);
}

static int64_t pause_for(const struct budget_progress *progress, uint64_t budget)
{
    const uint64_t left = budget - progress->seen;
    const int64_t longest_ns = left < budget / 5 ? LONGEST_PAUSE_WHEN_NEAR : LONGEST_PAUSE;
    const double quarter_ns = progress->rate > 0 ? (double)left / progress->rate / 4 : 2e6;

    return (int64_t)MAX(MIN(quarter_ns, (double)longest_ns), (double)SHORTEST_PAUSE);
}

static bool is_pending(const struct run *run, const struct member *member)
{
    return budget_applies(run->plan, member->workload) && !member->meter.sealed &&
           run->window.opened_ns;
}

static void note_progress(struct run *run, struct member *member, uint64_t value)
{
    struct budget_progress *progress = &member->budget;
    const int64_t since_ns = member->meter.read_ns - MAX(progress->seen_ns, run->window.opened_ns);

    if (value > progress->seen && since_ns > 0)
        progress->rate = MAX(progress->rate, (double)(value - progress->seen) / (double)since_ns);
    progress->seen = value;
    progress->seen_ns = member->meter.read_ns;
}

void budget_look_at(struct run *run, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct error err;

    if (!is_pending(run, member))
        return;

    const struct reading reading =
        meter_span(&scratch, &member->meter, SPAN_WINDOW).readings[member->budget.entry];
    struct count count = member->meter.layout->entries[member->budget.entry].blank;

    count_settle(&count, reading, run->plan->counting.scale);
    if (reading.flaw >= FLAW_EVICTED) {
        error_set(&err, STATUS_FAILED, "--budget: lost count of '%s': %s", count.event,
                  count.reason);
        workload_add_context(member->workload, &err);
        run_fail(run, &err);
        return;
    }
    note_progress(run, member, count.value);
    if (count.value < run->plan->stop.budget)
        return;

    instruments_stop(run, member);
    family_read_schedule(member);
    member->meter.sealed = true;
    member->budget.overshoot = (int64_t)(count.value - run->plan->stop.budget);
    if (stop_on_budget(&run->rule, member->index) != ENDING_NONE)
        window_close(run, ENDING_BUDGET, member->meter.read_ns);
}

void budget_look(struct run *run)
{
    int64_t pause_ns = LONGEST_PAUSE;

    for (size_t i = 0; i < run->active_count; i++) {
        struct member *member = run->active[i];

        if (is_pending(run, member) && member->life.phase == PHASE_RUNNING) {
            member_read(member, READ_WAITING);
            budget_look_at(run, member);
        }
        if (is_pending(run, member))
            pause_ns = MIN(pause_ns, pause_for(&member->budget, run->plan->stop.budget));
    }
    run->due_ns[DUE_BUDGET] = clock_now() + pause_ns;
}
