#include "report/run/phrases.h"

#include "base/units.h"

struct cell phrase_outcome(struct arena *arena, const struct workload_record *workload)
{
    const enum style style =
        workload_record_failed(workload) || workload->error ? STYLE_BAD : STYLE_PLAIN;
    /* It outlived the window, and then ended before it could be stopped. */
    const char *late = workload->counted_to_exit || workload->wall_ns == UNKNOWN ||
                               workload->budget.event || !workload_is_measured(workload->workload)
                           ? ""
                           : " (late)";

    if (workload->timed_out)
        return (struct cell){"timeout", .style = STYLE_BAD};
    if (workload->fault && workload->exit_code <= 0)
        return (struct cell){fault_name(workload->fault), .style = STYLE_BAD};
    switch (workload->outcome) {
    case OUTCOME_EXITED:
        return (struct cell){workload->exit_code == UNKNOWN
                                 ? "exited"
                                 : arena_printf(arena, "exit %d%s", workload->exit_code, late),
                             .style = style};
    case OUTCOME_SIGNALED:
        return (struct cell){signal_name(arena, workload->signal), .style = style};
    case OUTCOME_NOT_STARTED:
        return (struct cell){"not started", .style = style};
    case OUTCOME_RUNNING:
    case OUTCOME_STOPPED:
    case OUTCOME_DETACHED:
        break;
    }
    return (struct cell){outcome_name(workload->outcome), .style = style};
}

const char *phrase_cpus(struct arena *arena, struct cpuset cpus)
{
    return cpus.count ? cpuset_format(arena, cpus) : "any";
}

const char *phrase_ending(struct arena *arena, const struct record *record)
{
    static const char *const causes[] = {
        [ENDING_FIRST_EXIT] = "at the first exit",
        [ENDING_ALL_EXITED] = "when all had finished",
        [ENDING_NAMED_EXIT] = "when the named workload had finished",
        [ENDING_DURATION] = "as planned",
        [ENDING_BUDGET] = "when the last one measured reached its budget",
        [ENDING_FAILURE] = "because of a failure",
    };
    const char *time = format_duration(arena, (double)record->time_ns);

    if (record->window.ended_by == ENDING_NONE)
        return arena_printf(arena, "Snapshot after %s; the run goes on.", time);
    if (record->window.ended_by == ENDING_TIMEOUT)
        return arena_printf(arena, "Timed out after %s.", time);
    if (record->window.ended_by == ENDING_SIGNAL)
        return arena_printf(arena, "Interrupted by %s after %s.",
                            signal_name(arena, record->window.signal), time);
    if (record->count == 1 && record->window.ended_by == ENDING_FIRST_EXIT)
        return arena_printf(arena, "Ended after %s.", time);
    return arena_printf(arena, "Ended after %s, %s.", time, causes[record->window.ended_by]);
}

const char *phrase_level(const char *level)
{
    return same(level, "cpu")    ? "a CPU"
           : same(level, "core") ? "a core"
           : same(level, "l2")   ? "an L2 cache"
           : same(level, "l3")   ? "an L3 cache"
                                 : "a NUMA node";
}

static bool same_sharers(const struct sharing *a, const struct sharing *b)
{
    return a->count == b->count &&
           memcmp(a->workloads, b->workloads, a->count * sizeof(size_t)) == 0;
}

static const char *sharers(struct arena *arena, const struct record *record,
                           const struct sharing *sharing)
{
    struct strings names = {0};

    if (sharing->count == record->count)
        return "they";
    if (sharing->count > 4)
        return arena_printf(arena, "%zu of them", sharing->count);
    for (size_t i = 0; i < sharing->count; i++)
        strings_add(arena, &names, record->workloads[sharing->workloads[i]].workload->name);
    return strings_join(arena, names, " + ");
}

const char *phrase_sharing(struct arena *arena, const struct record *record,
                           const struct setting *setting)
{
    enum {
        MOST_PARTS = 6
    };
    struct strings parts = {0};
    size_t pinned = 0;

    for (size_t i = 0; i < record->count; i++)
        pinned += record->workloads[i].workload->cpus.count > 0;
    /* The first release stored an empty list for every queue. */
    if (!setting->shared.is_known || (record->queued ? !setting->shared.count : pinned < 2))
        return NULL;

    /* Each set of workloads is named once, with the innermost thing that it shares. */
    for (size_t i = 0; i < setting->shared.count && parts.count <= MOST_PARTS; i++) {
        const struct sharing *sharing = &setting->shared.at[i];
        size_t first = 0;

        while (!same_sharers(&setting->shared.at[first], sharing))
            first++;
        if (first == i)
            strings_add(arena, &parts,
                        parts.count == MOST_PARTS
                            ? "and more"
                            : arena_printf(arena, "%s share %s", sharers(arena, record, sharing),
                                           phrase_level(sharing->level)));
    }
    return arena_printf(arena, "Placement: %s.",
                        parts.count ? strings_join(arena, parts, "; ")
                                    : "they share no core, cache or node");
}

const char *phrase_samples(struct arena *arena, struct sample_totals totals)
{
    const char *kept =
        totals.partial ? "an unknown number of" : format_grouped(arena, totals.samples);

    return totals.lost ? arena_printf(arena, "Recorded %s samples, and lost %s.", kept,
                                      format_grouped(arena, totals.lost))
                       : arena_printf(arena, "Recorded %s samples.", kept);
}
