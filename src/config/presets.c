#include "config/presets.h"

#include "plan/check.h"
#include "presets/command.h"

static bool refuse(const char *name, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};

    for (const struct preset *preset = presets; preset->name; preset++)
        strings_add(&scratch, &names, preset->name);
    return FAIL(err, STATUS_USAGE, "there is no preset '%s'.%s Give a group, false, or one of: %s",
                name, strings_suggest(&scratch, names, name), strings_join(&scratch, names, ", "));
}

bool preset_load(struct arena *arena, const char *name, struct metrics *metrics, struct error *err)
{
    const struct preset *preset = preset_named(name);

    if (!preset)
        return refuse(name, err);
    *metrics = preset_metrics(arena, preset);
    metrics->chosen = true;
    return true;
}

static bool prints_result(struct tool_use use)
{
    SCOPED_ARENA(scratch);
    const char *text = arena_printf(&scratch, " %s ", strings_join(&scratch, use.arguments, " "));
    const struct strings line = {&text, 1};

    return (!use.preset->when || lines_have(line, use.preset->when)) &&
           !(use.preset->except && lines_have(line, use.preset->except));
}

static void choose(struct arena *arena, struct plan *plan, struct workload *workload)
{
    SCOPED_ARENA(scratch);
    const struct tool_use use = tool_in_command(&scratch, workload->argv);
    const char *name = workload->name;

    if (!use.preset)
        return;
    if (!prints_result(use)) {
        if (use.preset->remedy && use.is_certain)
            warnings_add_about(arena, &plan->notes, WARN_PRESET, name,
                               "is measured by the clock, since it will print no result that the "
                               "preset %s can read. %s",
                               use.preset->name, use.preset->remedy);
    } else if (!use.is_certain) {
        warnings_add_about(arena, &plan->notes, WARN_PRESET, name,
                           "is measured by the clock, though its command names %s. If it prints "
                           "that tool's report, add --set %s.metrics=%s",
                           use.preset->name, name, use.preset->name);
    } else {
        warnings_add_about(arena, &plan->notes, WARN_PRESET, name,
                           "is measured by what it prints, with the preset %s. --set "
                           "%s.metrics=false goes by the clock",
                           use.preset->name, name);
        workload->metrics = preset_metrics(arena, use.preset);
    }
}

bool presets_apply(struct arena *arena, struct plan *plan, struct error *err)
{
    if (!plan_name_workloads(arena, plan, err))
        return false;
    /* A budget stops a workload before it has printed its result. */
    if (!plan->stop.budget)
        for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++)
            if (!w->metrics.chosen && workload_is_measured(w))
                choose(arena, plan, w);
    return true;
}
