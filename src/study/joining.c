#include "study/joining.h"

#include "base/shell.h"
#include "base/utf8.h"
#include "study/design_file.h"
#include "study/environment.h"
#include "study/inputs.h"
#include "study/masking.h"
#include "study/searching.h"
#include "study/settings.h"

/* A workload of the design, at one of its points. */
struct point_workload {
    const struct plan *pool;
    const struct workload *workload;
};

static struct map workloads_by_key(struct arena *arena, const struct design *design)
{
    struct map by_key = {0};

    FOR_EACH_POINT (point, design) {
        FOR_EACH_WORKLOAD (workload, point->pool) {
            const char *key = design_key(arena, point->params, point->variant, workload->name);
            const struct point_workload given = {point->pool, workload};

            *map_pointer(arena, &by_key, text_key(key)) =
                arena_copy(arena, &given, 1, sizeof given);
        }
    }
    return by_key;
}

static const char *shown(struct arena *arena, const char *value)
{
    enum {
        WIDEST = 200
    };

    return value ? utf8_shorten(arena, value, WIDEST) : "not given";
}

static bool check_workload(const struct design *design, const struct stored_design *stored,
                           const char *folder, struct params before, struct point_workload given,
                           struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *name = given.workload->name;
    const struct params now = stored->settings_of(&scratch, given.pool, given.workload);
    const char *setting =
        settings_difference(before, now, options_grow(&design->options) ? SETTING_CPU_LIST : NULL);
    const char *program =
        programs_changed(&scratch, &design->programs, given.workload, stored->programs);

    if (setting)
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds a study with another plan. For '%s', the setting '%s' was %s, and "
                    "is now %s. Keep "
                    "to the plan, add --redo %s, or choose a new folder",
                    folder, name, setting, shown(&scratch, params_find(before, setting)),
                    shown(&scratch, params_find(now, setting)), shell_quoted(&scratch, name));
    return !program ||
           FAIL(
               err, STATUS_USAGE,
               "the program '%s' has changed since the study in '%s' began. Restore it, add --redo "
               "%s, or choose a new folder",
               program, folder, shell_quoted(&scratch, name));
}

/* Each stored workload must still be there, and be the same unless it is done again. */
static bool check_workloads(const struct design *design, const struct stored_design *stored,
                            const char *folder, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings redo = design->options.redo;
    const struct map by_key = workloads_by_key(&scratch, design);
    struct strings known = {0};

    for (size_t i = 0; i < stored->workload_count; i++) {
        const struct stored_workload *before = &stored->workloads[i];
        const struct point_workload *given = map_find_pointer(&by_key, text_key(before->key));

        if (!given)
            return FAIL(err, STATUS_USAGE,
                        "'%s' holds a study with another plan: it has '%s', and this command lacks "
                        "it. Give all values of a --sweep. Leave out the workloads, or give all of "
                        "them: %s",
                        folder, before->key, stored_design_command(&scratch, stored));
        strings_include(&scratch, &known, given->workload->name);
        if (!strings_have(redo, given->workload->name) &&
            !check_workload(design, stored, folder, before->settings, *given, err))
            return false;
    }
    for (size_t i = 0; i < redo.count; i++)
        if (!strings_have(known, redo.at[i]))
            return FAIL(err, STATUS_USAGE, "--redo: the study has no '%s'.%s Give one of: %s",
                        redo.at[i], strings_suggest(&scratch, known, redo.at[i]),
                        strings_join(&scratch, known, ", "));
    return true;
}

static bool has_same_cpus(const struct trial *mix, const struct trial_result *run)
{
    SCOPED_ARENA(scratch);

    if (run->count != mix->plan.count)
        return false;
    for (size_t i = 0; i < run->count; i++)
        if (!same(run->observations[i].cpus, cpuset_format(&scratch, mix->plan.workloads[i].cpus)))
            return false;
    return true;
}

/* Shards run on many hosts, and there the summary warns of other CPUs. */
static bool check_cpus(const struct design *design, const struct results *runs, struct error *err)
{
    SCOPED_ARENA(scratch);

    if (design->options.shard.count > 1)
        return true;
    FOR_EACH_TRIAL (run, runs->runs.timed) {
        if (run->kind != TRIAL_MIX || run->failure)
            continue;

        const struct trial *mix = design_mix(design, (uint64_t)run->condition->mix);
        if (mix && !mix->plan.cpus.no_pin && !has_same_cpus(mix, run))
            return FAIL(err, STATUS_USAGE,
                        "the stored runs of %s had other CPUs. Give the same with -c, or choose a "
                        "new folder",
                        trial_key(&scratch, mix));
    }
    return true;
}

/* An input that has changed or gone, as messages call it; or NULL. */
static const char *other_input(struct arena *arena, const struct design *design,
                               const struct results *runs)
{
    struct input_watch watch = {arena, .histories = &runs->runs.inputs};

    /* Inputs that --setup may make are not there yet. If they then differ, the summary warns. */
    if (design->points->pool->setup || !runs->runs.inputs.count)
        return NULL;
    FOR_EACH_POINT (point, design) {
        const char *path = inputs_changed(&watch, point->pool);

        if (path)
            return same(path, STANDARD_INPUT) ? "standard input"
                                              : arena_printf(arena, "the input '%s'", path);
    }
    return NULL;
}

static bool check_inputs(const struct design *design, const struct results *runs, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *input = other_input(&scratch, design, runs);

    return !input ||
           FAIL(err, STATUS_USAGE,
                "%s has changed or gone since the study in '%s' began. Restore it, --redo its "
                "workload, or choose a new folder",
                input, design->options.folder);
}

/* What the id stands for besides the workloads, if the stored design differs in it; or NULL. */
static const char *other_frame(const struct design *design, const struct stored_design *stored)
{
    const struct choice_rules *rules = &design->options.choice;
    const struct study_outline *outline = &stored->outline;

    if (stored->warmup != UNKNOWN && (uint64_t)stored->warmup != design->options.warmup)
        return "another --warmup";
    /* An outline that has no mixes leaves their number open. */
    if ((outline->mixes && design->mix_count != outline->mixes) ||
        !same_optional(rules->victim, outline->victim) || rules->predict != outline->predict)
        return "other mixes";
    return NULL;
}

static bool check_unchanged(const struct design *design, const struct stored_design *stored,
                            struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    const struct study_outline *outline = &stored->outline;
    const char *difference = outline->rounds != options->rounds
                                 ? arena_printf(&scratch, "%ju rounds", (uintmax_t)outline->rounds)
                                 : other_frame(design, stored);

    if (difference)
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds a study with another plan, which has %s. Give only --resume, add "
                    "to it with --extend, or choose a new folder. The study is: %s",
                    options->folder, difference, stored_design_command(&scratch, stored));
    return outline->shards == options->shard.count ||
           FAIL(err, STATUS_USAGE,
                "the study in '%s' has %ju shard%s. Go on with each by --shard I/%ju, or with all "
                "by --slurm and no --array",
                options->folder, (uintmax_t)outline->shards, plural((size_t)outline->shards),
                (uintmax_t)outline->shards);
}

static bool revise(struct arena *arena, struct design *design, const struct stored_design *before,
                   const struct results *runs, struct error *err)
{
    const struct study_outline *stored = &before->outline;
    const struct study_options *options = &design->options;
    struct study_history *history = &design->history;

    if (options->rounds < stored->rounds)
        return FAIL(
            err, STATUS_USAGE,
            "the study in '%s' has %ju rounds, and --rounds counts those too. Give more, or "
            "leave it out",
            options->folder, (uintmax_t)stored->rounds);
    if (!check_cpus(design, runs, err))
        return false;
    if (options->redo.count || options->rounds != stored->rounds ||
        options->shard.count != stored->shards || other_frame(design, before)) {
        if (!history->revision)
            history->first_plan = stored->plan;
        history->revision++;
        design_identify(arena, design);
    }
    return true;
}

static struct study_history history_with_redo(struct arena *arena, struct study_history history,
                                              struct strings names)
{
    for (size_t i = 0; i < names.count; i++)
        APPEND(arena, history.redone, history.redone_count,
               {utf8_repair(arena, names.at[i]), history.revision + 1});
    return history;
}

bool design_join(struct arena *arena, struct design *design, const struct stored_design *stored,
                 struct results *runs, struct error *err)
{
    const struct study_options *options = &design->options;

    if (!masking_check_given(design, options->folder, err))
        return false;
    if (stored->outline.seed != options->seed)
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds a study with another plan, whose seed is %ju. Leave out --seed, or "
                    "choose a new folder",
                    options->folder, (uintmax_t)stored->outline.seed);
    /* These hold until others are given. */
    if (options->margin == 0)
        design->options.margin = stored->outline.margin;
    if (!options->protect)
        design->options.protect = stored->outline.protect;
    design->id = stored->outline.plan;
    design->has_fresh_services = stored->has_fresh_services;
    design->history = history_with_redo(arena, stored->outline.history, options->redo);
    results_set_aside(runs, &design->history);
    if (!check_workloads(design, stored, options->folder, err) ||
        !design_adopt_mixes(arena, design, stored->mixes, err) ||
        !design_settle_search(arena, design, err))
        return false;
    if (design->mix_count < stored->outline.mixes)
        return FAIL(err, STATUS_USAGE,
                    "'%s' holds a study with another plan: it has mixes that have yet to run, and "
                    "this command lacks them. Leave out the workloads and --mixes",
                    options->folder);
    if (!(options_grow(options) ? revise(arena, design, stored, runs, err)
                                : check_unchanged(design, stored, err)))
        return false;
    if (stored->has_environment && !environment_join(arena, design, stored->environment, err))
        return false;
    if (stored->caveat)
        warnings_add(arena, &design->notes, WARN_ENVIRONMENT_DIFFERS, "%s", stored->caveat);
    return check_inputs(design, runs, err);
}

bool design_repeat(struct arena *arena, struct design *design, const struct stored_design *stored,
                   const struct results *runs, bool keeps_mixes, struct error *err)
{
    const char *folder = design->options.like;
    const char *input = other_input(arena, design, runs);
    struct error difference;

    if (!masking_check_given(design, folder, err))
        return false;
    if (keeps_mixes && !(design_adopt_mixes(arena, design, stored->mixes, err) &&
                         design_settle_search(arena, design, err)))
        return false;
    if (input)
        warnings_add(arena, &design->notes, WARN_UNLIKE_STUDIES,
                     "%s has changed or gone since the study in '%s', so the work is not the same",
                     input, folder);
    if (keeps_mixes && !other_frame(design, stored) &&
        check_workloads(design, stored, folder, &difference)) {
        design->id = stored->outline.plan;
        design->history = stored->outline.history;
        design->has_fresh_services = stored->has_fresh_services;
        return true;
    }
    design_identify(arena, design);
    warnings_add(arena, &design->notes, WARN_UNLIKE_STUDIES,
                 "its programs, settings or mixes are not those of the study in '%s', so it is no "
                 "repetition of that. 'perfgroup compare' sets the two side by side",
                 folder);
    return true;
}
