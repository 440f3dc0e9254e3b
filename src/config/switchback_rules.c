#include "config/switchback_rules.h"

#include "base/units.h"
#include "perf/event_list.h"
#include "plan/check.h"
#include "presets/clients.h"
#include "presets/command.h"
#include "record/periods.h"
#include "study/settings.h"
#include "switchback/pace.h"

static bool check_pausable(const struct workload *workload, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct client client = client_in_command(&scratch, workload->argv);

    if (workload->metrics.count)
        return FAIL(err, STATUS_USAGE,
                    "its metrics are printed when it ends, and belong to no period of a "
                    "switchback. Leave them out, or leave out --switchback");
    if (client.name && workload->role != ROLE_SERVICE)
        return FAIL(err, STATUS_USAGE,
                    "%s only asks for its work, which would go on while that is paused. Give the "
                    "program itself, or leave out --switchback",
                    client.name);
    return true;
}

/* Without the key, instructions are counted if this machine can. */
static bool count_progress(struct arena *arena, struct pmus *pmus, struct plan *plan,
                           struct workload *workload, struct error *err)
{
    const char *name = workload->progress ? workload->progress : "instructions";
    const struct events given = workload->events.count ? workload->events : plan->counting.events;
    const size_t position = events_find(given, name);
    struct events events = {0};

    if (same(name, PROGRESS_BY_IO))
        return true;
    for (size_t i = 0; i < given.count; i++)
        APPEND(arena, events.at, events.count, given.at[i]);
    if (position == given.count && !events_parse(arena, pmus, name, &events, err))
        return FAIL_WITHIN(err, "progress");
    if (position >= events.count || events_find(events, name) != position ||
        events.at[position].source != SOURCE_KERNEL)
        return FAIL(err, STATUS_USAGE, "'progress' is '%s'. Give io, or one event that counts",
                    name);
    if (workload->progress)
        events.at[position].need = NEED_NAMED;
    else if (position == given.count)
        events.at[position].need = NEED_DEFAULT;
    workload->events = events;
    if (!event_measures_work(events, name))
        warnings_add_about(arena, &plan->notes, WARN_PROGRESS_MISLEADS, workload->name,
                           "has '%s' as its progress, which is not the same for the same work. "
                           "Time on a CPU, say, hides all that a neighbour does to the caches",
                           name);
    return true;
}

static bool is_endless_load(struct tool_use use)
{
    if (!use.is_certain || !same(use.preset->name, "perfgroup") ||
        !strings_have(use.arguments, "load"))
        return false;
    /* Options may be shortened, and --write begins like --work. */
    for (size_t i = 0; i < use.arguments.count; i++)
        if (after_prefix(use.arguments.at[i], "--wo") || after_prefix(use.arguments.at[i], "--d"))
            return false;
    return true;
}

static void heed_known_tool(struct arena *arena, struct plan *plan, struct workload *workload)
{
    SCOPED_ARENA(scratch);
    const struct tool_use use = tool_in_command(&scratch, workload->argv);

    if (!use.preset || !workload_is_measured(workload))
        return;
    if (is_endless_load(use) && !plan->stop.duration_ns) {
        workload->role = ROLE_BACKGROUND;
        if (plan->count > 2)
            warnings_add_about(arena, &plan->notes, WARN_PRESET, workload->name,
                               "never ends, so it is in the background, and joins every mix. To "
                               "measure it too, add --duration");
    } else if (use.is_certain && !same(use.preset->name, "perfgroup") &&
               !workload->metrics.chosen) {
        warnings_add_about(arena, &plan->notes, WARN_PRESET, workload->name,
                           "is measured by its progress, since what %s prints at its end belongs "
                           "to no period. That shows no latency, and at a fixed rate no slowdown",
                           use.preset->name);
    }
}

bool switchback_settle(struct arena *arena, struct pmus *pmus, struct request *request,
                       struct error *err)
{
    struct plan *plan = &request->plan;

    plan->switchback.period_ns = request->study.switchback_ns;
    if (!plan_name_workloads(arena, plan, err))
        return false;
    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++) {
        heed_known_tool(arena, plan, w);
        if (!check_pausable(w, err) ||
            (workload_is_measured(w) && !count_progress(arena, pmus, plan, w, err)))
            return workload_add_context(w, err);
    }
    return true;
}

/* All of a workload that bears on it when it runs alone. Its priority does not. */
static const char *makeup_alone(struct arena *arena, const struct plan *pool, size_t position)
{
    static const char *const priorities[] = {"nice", "sched", "ionice", "cpu_weight"};
    struct workload workload = pool->workloads[position];
    const struct params keys = workload.keys;

    workload.keys = (struct params){0};
    for (size_t i = 0; i < keys.names.count; i++)
        if (!strings_have((struct strings){(const char **)priorities, COUNT_OF(priorities)},
                          keys.names.at[i]))
            params_add(arena, &workload.keys, keys.names.at[i], keys.values.at[i]);
    workload.cpu_list = NULL;
    return workload_makeup(arena, pool, &workload);
}

/* Its periods alone would have the change too, and so would hide what that costs. */
static bool check_variant(const struct point *variant, const struct point *plain, struct error *err)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < plain->pool->count; i++) {
        const struct workload *before = &plain->pool->workloads[i];
        const struct workload *after = &variant->pool->workloads[i];

        if (before->role != ROLE_BACKGROUND && (!same_optional(before->cpu_list, after->cpu_list) ||
                                                !same(makeup_alone(&scratch, plain->pool, i),
                                                      makeup_alone(&scratch, variant->pool, i))))
            return FAIL(
                err, STATUS_USAGE,
                "variant '%s' changes '%s' in its periods alone too, so a switchback cannot "
                "show what that does. Change only priorities or workloads in the "
                "background, or leave out --switchback",
                variant->variant, before->name);
    }
    return true;
}

static bool check_duration(const struct trial *mix, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct plan *plan = &mix->plan;
    const double block_ns = (double)plan->switchback.period_ns * (double)(mix->baseline_count + 1);

    if (plan->stop.delay_ns && !plan->stop.duration_ns)
        return FAIL(
            err, STATUS_USAGE,
            "with --delay, each workload would have to finish a second time. Add --duration");
    if (plan->stop.timeout_ns && !plan->stop.duration_ns &&
        (double)plan->stop.timeout_ns < (ENOUGH_BLOCKS + 1) * block_ns)
        return FAIL(err, STATUS_USAGE,
                    "--timeout is too short for a switchback, which takes over %d blocks of %s. "
                    "Raise it, or give shorter periods",
                    ENOUGH_BLOCKS, format_duration(&scratch, block_ns));
    return !plan->stop.duration_ns || (double)plan->stop.duration_ns >= 2 * block_ns ||
           FAIL(err, STATUS_USAGE,
                "--duration is too short for an interval, which needs two blocks of %s. Raise it, "
                "or give shorter periods, like --switchback=100ms",
                format_duration(&scratch, block_ns));
}

bool switchback_check_design(const struct design *design, struct error *err)
{
    const struct point *plain = design->points;

    FOR_EACH_POINT (point, design) {
        if (!point->variant)
            plain = point;
        else if (!check_variant(point, plain, err))
            return false;
    }
    for (size_t i = 0; i < design->mix_count; i++)
        if (!check_duration(&design->mixes[i], err))
            return false;
    return true;
}
