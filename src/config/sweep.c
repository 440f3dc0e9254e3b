#include "config/sweep.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "config/origin.h"
#include "config/presets.h"
#include "config/variants.h"
#include "output/destination.h"
#include "perf/event_list.h"
#include "study/design_file.h"
#include "study/environment.h"
#include "study/folder.h"
#include "study/strategy.h"

enum {
    DEFAULT_ROUNDS = 10,
    DEFAULT_LEAST_ROUNDS = 5
};

static bool measures_work(const struct plan *plan)
{
    static const char *const signs[] = {"clock", "clk",   "cycle", "time",   "tsc",
                                        "slots", "stall", "miss",  "switch", "migration"};

    const size_t position = events_find(plan->counting.events, plan->stop.budget_event);
    const struct perf_event_attr *attr =
        position < plan->counting.events.count ? &plan->counting.events.at[position].attr : NULL;

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(plan->stop.budget_event, signs[i]))
            return false;
    if (attr && attr->type == PERF_TYPE_HARDWARE)
        return attr->config == PERF_COUNT_HW_INSTRUCTIONS ||
               attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
    return !attr || attr->type != PERF_TYPE_SOFTWARE || attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
           attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN;
}

static bool check_stop_rule(const struct request *request, struct error *err)
{
    const struct plan *plan = &request->plan;

    if (plan->stop.until == UNTIL_FIRST || plan->stop.until == UNTIL_NAMED)
        return FAIL(err, STATUS_USAGE,
                    "--until %s would cut the other workloads short, and a slowdown must compare "
                    "the same work. Leave it out",
                    plan->stop.until_name);
    if (plan->stop.budget && !measures_work(plan))
        return FAIL(err, STATUS_USAGE,
                    "a workload that is slowed does less work within a budget of '%s', and a "
                    "slowdown must compare the same work. Use instructions",
                    plan->stop.budget_event);
    if (plan->stop.delay_ns && (plan->stop.budget || !plan->stop.restart))
        return FAIL(err, STATUS_USAGE,
                    "a workload that is slowed gets less far within --delay, so its work would not "
                    "be the same. Use --warmup");
    return true;
}

/* What is not given is as the folder has it; or for a new study, as that of --like has. */
static bool take_over_stored(struct study_options *options, struct error *err)
{
    SCOPED_ARENA(scratch);
    const bool has_begun = stored_design_exists(options->folder);
    struct stored_design stored;

    if (!has_begun && !options->like) {
        /* Shards that start together must draw the same mixes. */
        if (!options->seed_given)
            options->seed =
                options->choice.random && options->shard.count > 1 ? 0 : random_seed() >> 32;
        return true;
    }
    if (!stored_design_read(&scratch, has_begun ? options->folder : options->like, &stored, err))
        return false;
    if (!options->seed_given)
        options->seed = stored.outline.seed;
    if (!options->rounds && (options->resume || options->like))
        options->rounds = stored.outline.rounds;
    /* To measure a few more pairs does not end the prediction of the others. */
    options->choice.predict |= stored.outline.predict && options->choice.list;
    return true;
}

static bool settle_options(struct study_options *options, struct option_uses uses,
                           struct error *err)
{
    options->resume |= options_grow(options);
    options->seed_given = option_find(uses, "seed");
    options->shard_given = option_find(uses, "shard");
    if (!take_over_stored(options, err))
        return false;
    if (!options->rounds)
        options->rounds = strategies_look(options) ? DEFAULT_LEAST_ROUNDS : DEFAULT_ROUNDS;
    if (!options->most_rounds)
        options->most_rounds = MAX(options->rounds, STUDY_USUAL_MOST_ROUNDS);
    if (options->choice.predict && options->choice.mixes != MIXES_PAIRS && !options->choice.list)
        return FAIL(err, STATUS_USAGE,
                    "--predict fills in the matrix of all pairs. Add --mixes pairs");
    if (!options->shard.count)
        options->shard = (struct shard){1, 1};
    if (!option_find(uses, "warmup"))
        options->warmup = 1;

    if (options->most_rounds > STUDY_MOST_ROUNDS || options->seed >> 53)
        return FAIL(err, STATUS_USAGE,
                    "a study has at most %d rounds, and a seed below 2^53. Lower them",
                    STUDY_MOST_ROUNDS);
    return options->rounds <= options->most_rounds ||
           FAIL(err, STATUS_USAGE,
                "--max-rounds contradicts --rounds, which is then the least number. Raise it");
}

/* The last use of the option, even one that sets it to false; or NULL. */
static const struct option_use *last_mention(struct option_uses uses, const char *name)
{
    for (size_t i = uses.count; i--;)
        if (same(uses.at[i].option->name, name))
            return &uses.at[i];
    return NULL;
}

static bool settle_restart(struct request *request, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct option_use *use = last_mention(request->uses, "restart");

    request->plan.stop.restart |= !use;
    return request->plan.stop.restart || request->plan.stop.budget ||
           FAIL(err, STATUS_USAGE,
                "%s is false, so the slowest workload would finish alone, and seem less slowed "
                "than it is. Leave it out, or add --restart",
                option_use_name(&scratch, use));
}

/* These hold for the whole study, so all points would get the first one's value. */
static bool check_not_swept(const struct experiment *experiment, struct params params,
                            struct error *err)
{
    SCOPED_ARENA(scratch);

    for (const struct option_use *use = experiment->uses.at;
         use < experiment->uses.at + experiment->uses.count; use++)
        if ((use->option->only == SCOPE_STUDY || same(use->option->name, "output") ||
             same(use->option->name, "format")) &&
            !same(use->value, params_fill(&scratch, params, use->value)))
            return FAIL(err, STATUS_USAGE,
                        "%s holds for the whole study, and cannot be swept. Give it one value, or "
                        "make a study for each",
                        option_use_name(&scratch, use));
    return true;
}

/* CPU slowdowns come from it. */
static void add_task_clock(struct arena *arena, struct pmus *pmus, struct events *events)
{
    struct error unused;

    if (events->count && events_find(*events, "task-clock") == events->count &&
        events_parse(arena, pmus, "task-clock", events, &unused))
        events->at[events->count - 1].need = NEED_DEFAULT;
}

static bool check_summary_path(struct arena *arena, struct request *request, struct error *err)
{
    const char *folder = request->study.folder;

    if (destination_is_stdout(request->output))
        return true;
    if (folder && folder_owns(folder, request->output))
        return FAIL(err, STATUS_USAGE,
                    "'%s' would be among the study's own files. Choose another path",
                    request->output);
    /* The results folder may have yet to be made. */
    if (!folder || access(folder, F_OK) == 0 ||
        !same(path_join(arena, folder, basename(request->output)), request->output))
        request->plan.outputs.report = request->output;
    return true;
}

static bool check_outer_hooks(const struct plan *plan, const struct plan *first, struct error *err)
{
    return ((!plan->setup || same(plan->setup, first->setup)) &&
            (!plan->teardown || same(plan->teardown, first->teardown))) ||
           FAIL(err, STATUS_USAGE,
                "'setup' and 'teardown' run once for the whole study, and cannot be swept. Use "
                "'prepare' and 'cleanup'");
}

/* `variant` is NULL for the workloads as they are, which come before their variants. */
static bool add_point(struct arena *arena, struct pmus *pmus, const struct invocation *invocation,
                      struct params params, struct variant_keys keys, const char *variant,
                      struct design *design, struct request *first, struct error *err)
{
    struct request *request = NEW(arena, struct request);
    struct plan *plan = &request->plan;

    if (!request_build(arena, pmus, invocation, params, request, err))
        return false;
    /* A variant keeps the preset of the command that it replaces. */
    if (variant && (!presets_apply(arena, plan, err) ||
                    !variant_apply(arena, pmus, keys, variant, params, request, err)))
        return false;
    request->study.has_variants = keys.count > 0;
    if (design->point_count)
        request->study = design->options;
    else if (!settle_options(&request->study, request->uses, err))
        return false;
    if (!design->point_count && !check_not_swept(&invocation->experiment, params, err))
        return false;
    if (!settle_restart(request, err) || !check_stop_rule(request, err))
        return false;
    if (request->study.profile && !request_check_sampling(request, err))
        return false;
    plan->stop.until = UNTIL_ALL;
    add_task_clock(arena, pmus, &plan->counting.events);
    for (size_t i = 0; i < plan->count; i++)
        add_task_clock(arena, pmus, &plan->workloads[i].events);
    if (!check_summary_path(arena, request, err))
        return false;
    if (!design->point_count) {
        *first = *request;
        design->options = request->study;
    }
    return check_outer_hooks(plan, &first->plan, err) &&
           (variant || presets_apply(arena, plan, err)) &&
           (design_add_point(arena, design, (struct point){plan, params, variant}, err) ||
            (variant && FAIL_WITHIN(err, "variant '%s'", variant)));
}

/* The option of the command line that silences a use of the parameter in the file, or NULL. */
static const struct option_use *overruling(const struct invocation *invocation, const char *use)
{
    SCOPED_ARENA(scratch);
    const struct experiment *experiment = &invocation->experiment;
    struct strings topics = {0};

    for (size_t i = 0; i < experiment->uses.count; i++)
        if (strstr(experiment->uses.at[i].value, use))
            strings_add(&scratch, &topics, option_topic(experiment->uses.at[i].option));
    for (const struct draft *draft = experiment->drafts;
         draft < experiment->drafts + experiment->count; draft++)
        for (const struct key_use *key = draft->keys.at; key < draft->keys.at + draft->keys.count;
             key++)
            if (key->key->topic && strstr(strings_join(&scratch, key->values, ","), use))
                strings_include(&scratch, &topics, key->key->topic);
    for (size_t i = 0; i < invocation->uses.count; i++)
        if (strings_have(topics, option_topic(invocation->uses.at[i].option)))
            return &invocation->uses.at[i];
    return NULL;
}

static bool check_used(const struct invocation *invocation, const struct sweep *sweep,
                       struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct experiment *experiment = &invocation->experiment;
    const char *use = arena_printf(&scratch, "{%s}", sweep->name);
    const struct option_use *rival = overruling(invocation, use);
    struct map values = {0};

    /* The command line would win, and leave points that differ only in their labels. */
    if (rival)
        return FAIL(err, STATUS_USAGE, "%s contradicts the sweep of '%s' at %s. Leave one out",
                    option_use_name(&scratch, rival), sweep->name, sweep->origin);
    if (invocation->specs.count && !sweep->sets_option)
        return FAIL(err, STATUS_USAGE,
                    "%s: commands on the command line take no {%s}. Put them into the file",
                    sweep->origin, sweep->name);
    for (size_t i = 0; i < sweep->values.count; i++) {
        const struct params one = {{&(const char *){sweep->name}, 1}, {&sweep->values.at[i], 1}};
        const char *label = params_masked(&scratch, one).values.at[0];

        if (!map_add(&scratch, &values, text_key(label)))
            return FAIL(err, STATUS_USAGE, "%s: '%s' has the value '%s' twice. Keep one",
                        sweep->origin, sweep->name, label);
    }
    return sweep->sets_option || strstr(experiment->text, use) ||
           FAIL(err, STATUS_USAGE, "%s: nothing uses '%s'. Write {%s} where its value belongs",
                sweep->origin, sweep->name, sweep->name);
}

bool sweep_design(struct arena *arena, struct pmus *pmus, const struct invocation *invocation,
                  struct design *design, struct request *first, struct error *err)
{
    const struct experiment *experiment = &invocation->experiment;
    struct variant_keys keys = {0};
    struct strings variants = {0};
    size_t points = 1;

    if (!variants_gather(arena, invocation, &keys, &variants, err))
        return false;

    for (size_t s = 0; s < experiment->sweep_count; s++) {
        if (!check_used(invocation, &experiment->sweeps[s], err))
            return false;
        if ((points *= experiment->sweeps[s].values.count) > STUDY_MOST_MIXES)
            return FAIL(err, STATUS_USAGE, "the sweep has more than %d points. Use fewer values",
                        STUDY_MOST_MIXES);
    }
    for (size_t point = 0; point < points; point++) {
        struct params params = {0};

        /* The last parameter changes fastest. */
        for (size_t s = 0, span = points; s < experiment->sweep_count; s++) {
            const struct sweep *sweep = &experiment->sweeps[s];

            span /= sweep->values.count;
            params_add(arena, &params, sweep->name,
                       sweep->values.at[point / span % sweep->values.count]);
        }
        for (size_t v = 0; v <= variants.count; v++)
            if (!add_point(arena, pmus, invocation, params, keys, v ? variants.at[v - 1] : NULL,
                           design, first, err))
                return params.names.count && FAIL_WITHIN(err, "%s", params_format(arena, params));
    }
    design->origin = origin_of_study(arena, invocation);
    design->environment = environment_fingerprints(arena, invocation->environment);
    design_identify(arena, design);
    return true;
}
