#include "config/study_rules.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "output/destination.h"
#include "perf/event_list.h"
#include "study/design_file.h"
#include "study/folder.h"
#include "study/strategy.h"

static bool check_stop_rule(const struct request *request, struct error *err)
{
    const struct plan *plan = &request->plan;

    if (plan->stop.until == UNTIL_FIRST || plan->stop.until == UNTIL_NAMED)
        return FAIL(err, STATUS_USAGE,
                    "--until %s would cut the other workloads short, and a slowdown must compare "
                    "the same work. Leave it out",
                    plan->stop.until_name);
    if (plan->stop.budget && !event_measures_work(plan->counting.events, plan->stop.budget_event))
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

/* Where fixed rounds would look with the same means, so that going by the results never finds less.
 */
static uint64_t planned_look_of(const struct study_options *options)
{
    /* The first run of a switchback decides most of what can be decided. */
    if (!strategies_look(options) || options->switchback_ns)
        return options->rounds;
    if (options->time_limit_ns)
        return 0;
    return options->most_rounds ? options->most_rounds : MAX(options->rounds, STUDY_USUAL_ROUNDS);
}

bool study_settle_options(struct study_options *options, struct option_uses uses, struct error *err)
{
    options->resume |= options_grow(options);
    options->seed_given = option_find(uses, "seed");
    options->shard_given = option_find(uses, "shard");
    if (!take_over_stored(options, err))
        return false;
    if (!options->rounds)
        options->rounds = options->switchback_ns ? 1 : strategies_first_rounds(options);
    options->planned_look = planned_look_of(options);
    if (!options->most_rounds)
        options->most_rounds = MAX(options->rounds, STUDY_USUAL_MOST_ROUNDS);
    if (options->choice.predict && options->choice.mixes != MIXES_PAIRS && !options->choice.list)
        return FAIL(err, STATUS_USAGE,
                    "--predict fills in the matrix of all pairs. Add --mixes pairs");
    if (!options->shard.count)
        options->shard = (struct shard){1, 1};
    if (!option_find(uses, "warmup"))
        options->warmup = !options->switchback_ns;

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

bool study_settle_request(struct arena *arena, struct pmus *pmus, struct request *request,
                          struct error *err)
{
    struct plan *plan = &request->plan;

    if (!settle_restart(request, err) || !check_stop_rule(request, err))
        return false;
    if (request->study.profile && !request_check_sampling(request, err))
        return false;
    plan->stop.until = UNTIL_ALL;
    add_task_clock(arena, pmus, &plan->counting.events);
    for (size_t i = 0; i < plan->count; i++)
        add_task_clock(arena, pmus, &plan->workloads[i].events);
    return check_summary_path(arena, request, err);
}
