#include "config/presets.h"

#include <regex.h>

#include "base/shell.h"
#include "config/experiment.h"
#include "config/preset_defs.h"
#include "plan/check.h"

static const struct preset_def *preset_named(const char *name)
{
    for (const struct preset_def *preset = preset_defs; preset->name; preset++)
        if (same(preset->name, name))
            return preset;
    return NULL;
}

static bool refuse(const char *name, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};

    for (const struct preset_def *preset = preset_defs; preset->name; preset++)
        strings_add(&scratch, &names, preset->name);
    return FAIL(err, STATUS_USAGE, "there is no preset '%s'.%s Give a group, false, or one of: %s",
                name, strings_suggest(&scratch, names, name), strings_join(&scratch, names, ", "));
}

bool preset_load(struct arena *arena, const char *name, struct metrics *metrics, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct preset_def *preset = preset_named(name);
    struct experiment experiment = {0};

    if (!preset)
        return refuse(name, err);

    const char *text = arena_printf(&scratch, "workloads = ({ metrics = { %s }; shell = \":\"; });",
                                    preset->metrics);
    if (!experiment_parse(&scratch, name, text, strlen(text), &experiment, err))
        return false;

    const struct strings fields = experiment.drafts->keys.at->values;
    for (size_t i = 0; i < fields.count; i++)
        if (!metrics_set(arena, metrics, arena_strdup(arena, fields.at[i]), err))
            return false;
    return true;
}

static bool matches(const char *pattern, const char *text)
{
    regex_t regex;

    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        memory_checked(NULL);

    const bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* A shell's command line stands for its command, if it is just one, and keeps its output. */
static struct strings command_of(struct arena *arena, const struct workload *workload)
{
    const struct strings argv = workload->argv;
    struct strings words = {0};

    if (argv.count != 3 || !has_suffix(argv.at[0], "sh") || !same(argv.at[1], "-c") ||
        strpbrk(argv.at[2], "|;&>\n") || !shell_split(arena, argv.at[2], &words) || !words.count)
        return argv;
    return words.count > 1 && same(words.at[0], "exec")
               ? (struct strings){words.at + 1, words.count - 1}
               : words;
}

static bool apply(struct arena *arena, struct plan *plan, struct workload *workload,
                  struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings words = command_of(&scratch, workload);
    const char *slash = strrchr(words.at[0], '/');
    const struct preset_def *preset = preset_named(slash ? slash + 1 : words.at[0]);
    const char *arguments =
        arena_printf(&scratch, " %s ",
                     strings_join(&scratch, (struct strings){words.at + 1, words.count - 1}, " "));

    if (!preset)
        return true;
    if ((preset->when && !matches(preset->when, arguments)) ||
        (preset->except && matches(preset->except, arguments))) {
        if (preset->remedy)
            warnings_add_about(arena, &plan->notes, WARN_PRESET, workload->name,
                               "is measured by the clock, since it will print no result that the "
                               "preset %s can read. %s",
                               preset->name, preset->remedy);
        return true;
    }
    warnings_add_about(arena, &plan->notes, WARN_PRESET, workload->name,
                       "is measured by what it prints, with the preset %s. --set %s.metrics=false "
                       "goes by the clock",
                       preset->name, workload->name);
    return preset_load(arena, preset->name, &workload->metrics, err);
}

bool presets_apply(struct arena *arena, struct plan *plan, struct error *err)
{
    if (!plan_name_workloads(arena, plan, err))
        return false;
    /* A budget stops a workload before it has printed its result. */
    for (struct workload *w = plan->workloads;
         w < plan->workloads + plan->count && !plan->stop.budget; w++)
        if (!w->metrics.chosen && !w->background && !w->service && !apply(arena, plan, w, err))
            return false;
    return true;
}
