#include "report/study/deployment.h"

#include "base/utf8.h"
#include "output/destination.h"
#include "report/study/platforms.h"
#include "report/study/search.h"

/* The mix to deploy, and why. */
struct choice_of_mix {
    const struct mix_summary *mix;
    const char *reason;
};

bool deployment_check(enum format format, bool has_choice, struct error *err)
{
    return !(FORMAT_BIT(format) & DEPLOYMENT_FORMATS) || has_choice ||
           FAIL(err, STATUS_USAGE,
                "that format prints the settings that a study has chosen, and this one chooses "
                "none. Rank its variants with --protect, or search with --largest or --smallest");
}

static bool choose_answer(struct arena *arena, const struct summary *summary,
                          struct choice_of_mix *choice, struct error *err)
{
    const char *answer = search_answer_text(arena, summary);

    if (summary->answer != ANSWER_HOLDS)
        return FAIL(err, search_status(summary->search),
                    "there is nothing to deploy. %s The summary says more", answer);

    const struct track *best = summary->search->tracks;
    *choice = (struct choice_of_mix){
        best->holds->mix,
        arena_concat(arena, answer, best->tied ? " Its gain is tied with the next." : "")};
    return true;
}

static bool choose_winner(struct arena *arena, const struct summary *summary,
                          struct choice_of_mix *choice, struct error *err)
{
    const char *protect = summary->results->study.protect;

    if (summary->ranking_count > 1)
        return FAIL(err, STATUS_USAGE,
                    "the study has %zu rankings, one for each mix, and so no one winner. Make a "
                    "study of one mix, or search its sweep with --largest or --smallest",
                    summary->ranking_count);
    if (!summary->ranking_count || !summary->rankings->at->rank)
        return FAIL(err, STATUS_LIMIT_UNSETTLED,
                    "there is nothing to deploy, since no variant has a rank for '%s'. The summary "
                    "says why",
                    protect);

    const struct ranked_variant *best = summary->rankings->at;
    *choice = (struct choice_of_mix){
        best->mix, arena_printf(arena, "For %s, the best variant is %s%s.", protect,
                                condition_variant(best->mix->condition),
                                best->tied ? ", but it is tied with the next" : "")};
    return true;
}

/* One line, whatever the text has. A backslash at its end would join the next line to it. */
static void comment(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);
    const char *line = utf8_printable(&scratch, text);

    fprintf(out, "# %s%s\n", line, has_suffix(line, "\\") ? "." : "");
}

/* What there is to deploy of one workload. */
struct deployed {
    const char *name;
    const struct observation *observation;
    size_t copies;
    bool shares_cpus;
};

static const struct observation *latest_observations(const struct mix_summary *mix)
{
    return mix->trials.at[mix->trials.count - 1]->observations;
}

static struct deployed deployed_at(const struct mix_summary *mix, size_t position)
{
    SCOPED_ARENA(scratch);
    const struct observation *all = latest_observations(mix);
    const struct member_summary *member = &mix->members[position];
    struct deployed workload = {member->name, .observation = &all[position]};

    for (size_t i = 0; i < mix->count; i++) {
        const bool is_copy = same(mix->members[i].name, member->name);

        workload.copies += is_copy;
        workload.shares_cpus |=
            !is_copy && (!*all[i].cpus || !*all[position].cpus ||
                         cpuset_overlaps(cpuset_parse(&scratch, all[i].cpus),
                                         cpuset_parse(&scratch, all[position].cpus)));
    }
    return workload;
}

static const char *whereabouts(struct arena *arena, struct deployed workload)
{
    const char *cpus = workload.observation->cpus;

    return arena_printf(
        arena, "'%s' ran %s%s", workload.name,
        workload.copies > 1 ? arena_printf(arena, "as %zu copies ", workload.copies) : "",
        *cpus ? arena_printf(arena, "on CPU%s %s", strpbrk(cpus, ",-") ? "s" : "", cpus)
              : "on any CPU");
}

/* Where the figures of the study may not hold, although the settings are the same. */
static void warn_of_grouping(struct arena *arena, struct deployed workload,
                             const struct controls *controls, struct warnings *warnings)
{
    if (!workload.shares_cpus)
        return;
    if (scheduling_relies_on_nice(controls->scheduling))
        warnings_add_about(
            arena, warnings, WARN_NO_EFFECT, workload.name,
            "relies on 'nice' or 'sched', and that will not carry over. They order "
            "only the processes of one session or cgroup, and each unit or container "
            "has its own. Measure 'cpu_weight' or 'cpu_max' in their place");
    else if (controls->limits.cpu_weight)
        warnings_add_about(
            arena, warnings, WARN_NO_EFFECT, workload.name,
            "has a 'cpu_weight', which counts only against the cgroups beside its own. "
            "Give it the same parent, or slice, as the workloads that it is to yield to");
    else if (!limits_are_set(controls->limits))
        warnings_add_about(
            arena, warnings, WARN_NO_EFFECT, workload.name,
            "competed for its CPUs thread by thread, and that may not carry over: a "
            "unit or a container competes as a whole. Measure it with 'cpu_weight = 100'");
}

static void print_workload(FILE *out, const struct platform *platform, struct deployed workload)
{
    SCOPED_ARENA(scratch);
    const struct params keys =
        workload.observation->controls ? *workload.observation->controls : (struct params){0};
    struct translation translation = {.arena = &scratch};
    struct warnings warnings = {0};
    struct controls controls = {0};

    for (size_t i = 0; i < keys.names.count; i++)
        controls_set(&controls, keys.names.at[i], keys.values.at[i], &(struct error){0});
    platform->translate(&translation, &controls, workload.observation->cpus);
    warn_of_grouping(&scratch, workload, &controls, &warnings);

    comment(out, arena_printf(&scratch, "%s: %s", whereabouts(&scratch, workload),
                              workload.observation->command));
    comment(out, arena_printf(&scratch, "%s%s", platform->usage,
                              workload.copies > 1 ? " Each copy needs them by itself." : ""));
    for (size_t i = 0; i < keys.names.count; i++)
        if (!strings_have(translation.covered, keys.names.at[i]))
            comment(out, arena_printf(&scratch, "Left out, for lack of an exact match: %s = %s",
                                      keys.names.at[i], keys.values.at[i]));
    if (*workload.observation->cpus && !strings_have(translation.covered, "cpus"))
        comment(out, arena_concat(&scratch, "Left out, for lack of an exact match: cpus = ",
                                  workload.observation->cpus));
    for (size_t i = 0; i < translation.remarks.count; i++)
        comment(out, translation.remarks.at[i]);
    for (size_t i = 0; i < warnings.count; i++)
        comment(out, arena_concat(&scratch, "Warning: ", warning_line(&scratch, warnings.at[i])));
    platform->print(out, translation.settings);
    destination_warn(warnings);
}

static bool any_has_controls(const struct mix_summary *mix)
{
    for (size_t i = 0; i < mix->count; i++)
        if (latest_observations(mix)[i].controls)
            return true;
    return false;
}

/* Those that have controls. If none has, what the gain is of; or else all. */
static bool gets_settings(const struct summary *summary, const struct mix_summary *mix,
                          struct deployed workload)
{
    if (any_has_controls(mix))
        return workload.observation->controls != NULL;
    if (!summary->search)
        return true;

    const struct track *best = summary->search->tracks;
    for (size_t i = 0; i < best->gain_count; i++)
        if (same(best->gains[i].name, workload.name))
            return true;
    return false;
}

bool study_print_deployment(FILE *out, const struct summary *summary, enum format format,
                            struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct platform *platform = platform_of(format);
    struct choice_of_mix choice = {0};
    struct deployed *chosen = NULL;
    size_t count = 0;

    if (!deployment_check(format, summary->search || summary->results->study.protect, err) ||
        !(summary->search ? choose_answer : choose_winner)(&scratch, summary, &choice, err))
        return false;
    comment(out, choice.reason);
    comment(out, arena_printf(&scratch, "It was measured on %s, as %s.",
                              choice.mix->condition->machine->label,
                              condition_title(&scratch, choice.mix->condition)));
    comment(out,
            "Only CPUs and controls follow. Keep commands, env and all else as that mix had them.");
    for (size_t i = 0; i < choice.mix->count; i++) {
        if (&choice.mix->members[i] != mix_first_copy(choice.mix, &choice.mix->members[i]))
            continue;

        const struct deployed workload = deployed_at(choice.mix, i);
        if (gets_settings(summary, choice.mix, workload))
            APPEND(&scratch, chosen, count, workload);
        else
            comment(out,
                    arena_concat(&scratch, whereabouts(&scratch, workload), ", with no controls."));
    }
    if (count > 1)
        comment(out, "Each part below is for one workload alone. Do not put them into one file.");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? platform->separator : "\n", out);
        print_workload(out, platform, chosen[i]);
    }
    return true;
}
