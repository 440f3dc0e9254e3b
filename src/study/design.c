#include "study/design.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "plan/check.h"
#include "plan/cpus.h"
#include "study/settings.h"

/*
 * A first start is slower than those that follow it. In a mix a short workload has many, so it must
 * have many alone too.
 */
#define SHORTEST_RUN (50 * MILLISECOND)

struct builder {
    struct arena *arena;
    struct design *design;
    const struct point *point;
    struct error *err;
};

const struct trial *design_mix(const struct design *design, uint64_t id)
{
    const size_t position = map_find_number(&design->mixes_by_id, NUMBER_KEY(id));

    return position ? &design->mixes[position - 1] : NULL;
}

static struct trial empty_trial(const struct builder *builder)
{
    struct trial trial = {.plan = *builder->point->pool,
                          .params = params_masked(builder->arena, builder->point->params),
                          .variant = builder->point->variant};

    trial.plan.workloads = NULL;
    trial.plan.count = 0;
    trial.plan.notes = (struct warnings){0};
    /* It is read once, by the first mix that needs it. */
    trial.plan.cpus.topology = builder->design->points->pool->cpus.topology;
    return trial;
}

static const char *first_metric(const struct workload *workload)
{
    return workload->metrics.count ? workload->metrics.at->name : "wall";
}

static const char *plain_key(struct arena *arena, const struct trial *mix)
{
    return trial_key(arena, &(struct trial){.plan = mix->plan, .params = mix->params});
}

/* The same mix without a variant, or NULL. */
static const struct trial *find_plain(const struct design *design, const struct trial *mix)
{
    SCOPED_ARENA(scratch);
    const size_t position =
        map_find_number(&design->mixes_by_key, text_key(plain_key(&scratch, mix)));

    return position ? &design->mixes[position - 1] : NULL;
}

static bool share_baselines(const struct builder *builder, struct trial *mix)
{
    const struct trial *plain = find_plain(builder->design, mix);

    if (!plain)
        return FAIL(builder->err, STATUS_USAGE,
                    "the mix %s is stored only in a variant. Add it to --mixes",
                    plain_key(builder->arena, mix));
    mix->plain_id = plain->id;
    mix->baseline_params = plain->baseline_params;
    mix->baselines = plain->baselines;
    mix->baseline_count = plain->baseline_count;
    for (size_t i = 0; i < plain->plan.count; i++) {
        const struct workload *workload = &plain->plan.workloads[i];

        strings_add(builder->arena, &mix->baseline_cpus,
                    cpuset_format(builder->arena, workload->cpus));
        if (workload_is_measured(workload) &&
            !same(first_metric(workload), first_metric(&mix->plan.workloads[i])))
            return FAIL(builder->err, STATUS_USAGE,
                        "it measures '%s' by another first metric than its baseline, which has "
                        "'%s'. Keep that one first",
                        workload->name, first_metric(workload));
    }
    return true;
}

/* A cluster's login host need not have the CPUs of its nodes. */
static bool leave_to_nodes(const struct builder *builder)
{
    if (builder->design->options.slurm.wanted)
        warnings_add(builder->arena, &builder->design->notes, WARN_PLACEMENT,
                     "the nodes must allow what this host does not: %s", builder->err->message);
    return builder->design->options.slurm.wanted;
}

static size_t count_uses(struct choice choice, size_t measured_position)
{
    size_t uses = 0;

    for (size_t i = 0; i < choice.count; i++)
        uses += choice.at[i] == measured_position;
    return uses;
}

/*
 * With no neighbour but itself, a workload is to have that where it has the others: not on its own
 * CPUs. In any other mix those CPUs may be taken, as by a service's client.
 */
static struct workload second_copy(const struct builder *builder, struct choice choice,
                                   struct workload workload)
{
    if (!workload.cpu_list || count_uses(choice, choice.at[0]) < choice.count)
        return workload;
    FOR_EACH_WORKLOAD (other, builder->point->pool) {
        if (workload_is_measured(other) &&
            (!other->cpu_list || !same(other->cpu_list, workload.cpu_list))) {
            warnings_add(builder->arena, &builder->design->notes, WARN_PLACEMENT,
                         "where a workload with 'cpus' runs beside itself, its second copy takes "
                         "the CPUs of another workload. -c places all pairs alike");
            workload.cpu_list = other->cpu_list;
            break;
        }
    }
    return workload;
}

static bool is_second_copy(struct choice choice, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (choice.at[i] == choice.at[index])
            return true;
    return false;
}

static void enrol_copies(struct arena *arena, struct trial *mix, struct workload workload)
{
    for (size_t i = 0; i < workload_copies(&workload); i++) {
        workload.is_copy = i > 0;
        trial_enrol(arena, mix, workload, (uint32_t)mix->plan.count);
    }
}

/*
 * Background workloads and services join every mix, where they stand in the pool. The places of the
 * chosen workloads go to those in the order of the choice.
 */
static void enrol_all(const struct builder *builder, struct trial *mix,
                      const struct workload *const *measured, struct choice choice)
{
    size_t next = 0;
    size_t measured_position = 0;

    FOR_EACH_WORKLOAD (workload, builder->point->pool) {
        if (!workload_is_measured(workload)) {
            enrol_copies(builder->arena, mix, *workload);
            continue;
        }
        for (size_t places = count_uses(choice, measured_position++); places; places--) {
            const struct workload chosen = *measured[choice.at[next]];

            enrol_copies(builder->arena, mix,
                         is_second_copy(choice, next) ? second_copy(builder, choice, chosen)
                                                      : chosen);
            next++;
        }
    }
}

static uint32_t take_free_id(struct arena *arena, struct design *design)
{
    while (!map_add(arena, &design->mixes_by_id, NUMBER_KEY(design->next_id)))
        design->next_id++;
    return design->next_id++;
}

static void index_mix(struct arena *arena, struct design *design, size_t position)
{
    SCOPED_ARENA(scratch);
    const struct trial *mix = &design->mixes[position];

    *map_number(arena, &design->mixes_by_key, text_key(trial_key(&scratch, mix))) = position + 1;
    *map_number(arena, &design->mixes_by_id, NUMBER_KEY(mix->id)) = position + 1;
}

static bool assign_cpus(const struct builder *builder, struct trial *mix)
{
    if (!cpus_assign(builder->arena, &mix->plan, builder->err) && !leave_to_nodes(builder))
        return false;
    mix->setting.shared = cpus_shared(builder->arena, &mix->plan);
    builder->design->points->pool->cpus.topology = mix->plan.cpus.topology;
    warnings_merge(builder->arena, &builder->design->notes, mix->plan.notes);
    mix->plan.notes = (struct warnings){0};
    return true;
}

/* One that the design has already is passed over. */
static bool add_mix(const struct builder *builder, const struct workload *const *measured,
                    struct choice choice)
{
    SCOPED_ARENA(scratch);
    struct design *design = builder->design;
    struct trial mix = empty_trial(builder);

    enrol_all(builder, &mix, measured, choice);
    if (map_has(&design->mixes_by_key, text_key(trial_key(&scratch, &mix))))
        return true;
    if (design->mix_count == STUDY_MOST_MIXES)
        return FAIL(builder->err, STATUS_USAGE,
                    "the study would have too many mixes. Choose a new folder");
    if (!assign_cpus(builder, &mix))
        return false;
    mix.id = mix.plain_id = take_free_id(builder->arena, design);
    if (!builder->point->variant)
        baselines_add(builder->arena, &design->baselines, builder->point, &mix);
    else if (!share_baselines(builder, &mix))
        return false;
    APPEND(builder->arena, design->mixes, design->mix_count, mix);
    index_mix(builder->arena, design, design->mix_count - 1);
    return true;
}

/* Gives their names. */
static struct strings find_measured(struct arena *arena, const struct plan *pool,
                                    const struct workload ***measured)
{
    struct strings names = {0};

    *measured = NEW_ARRAY(arena, const struct workload *, pool->count);
    FOR_EACH_WORKLOAD (w, pool) {
        if (workload_is_measured(w)) {
            (*measured)[names.count] = w;
            strings_add(arena, &names, w->name);
        }
    }
    return names;
}

bool design_is_gate(const struct design *design)
{
    const struct study_options *options = &design->options;

    for (size_t i = 0; i < design->limited.count; i++)
        if (!design->limited.at[i].variant)
            return false;
    return design->limited.count && options->decide && !options->protect && !options->profile &&
           options->precision == 0 && !design->needs_client && !options->switchback_ns;
}

bool design_leaves_out(const struct design *design)
{
    for (size_t i = 0; i < design->left_out.count; i++)
        if (!map_has(&design->mixes_by_key, text_key(design->left_out.at[i])))
            return true;
    return false;
}

/* If so, it notes that in the design. */
static bool gate_leaves_out(const struct builder *builder, const struct workload *const *measured,
                            struct choice choice)
{
    const struct subjects limited = builder->design->limited;
    struct trial mix = empty_trial(builder);

    enrol_all(builder, &mix, measured, choice);
    for (const struct subject *subject = limited.at; subject < limited.at + limited.count;
         subject++)
        FOR_EACH_WORKLOAD (workload, &mix.plan)
            if ((!mix.variant || same(mix.variant, subject->variant)) &&
                same(workload->name, subject->workload))
                return false;
    strings_add(builder->arena, &builder->design->left_out, trial_key(builder->arena, &mix));
    return true;
}

static bool add_mixes(const struct builder *builder)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &builder->design->options;
    const struct workload **measured;
    const struct strings names = find_measured(&scratch, builder->point->pool, &measured);
    struct choices choices = {0};
    bool has_load = options->has_variants;

    for (size_t i = 0; i < builder->point->pool->count; i++)
        has_load |= builder->point->pool->workloads[i].role == ROLE_BACKGROUND;
    if (!choices_make(&scratch, &options->choice, names, options->seed,
                      STUDY_MOST_MIXES - builder->design->mix_count, &choices, builder->err))
        return false;
    for (size_t m = 0; m < choices.count; m++) {
        if (choices.at[m].count < 2 && measured[choices.at[m].at[0]]->copies < 2 && !has_load)
            return FAIL(builder->err, STATUS_USAGE,
                        "a mix of one workload has nothing to slow it. Add another, or use --mixes "
                        "pairs to run it beside itself");
        if (design_is_gate(builder->design) && gate_leaves_out(builder, measured, choices.at[m]))
            continue;
        if (!add_mix(builder, measured, choices.at[m]))
            return false;
    }
    return true;
}

bool design_add_point(struct arena *arena, struct design *design, struct point point,
                      struct error *err)
{
    struct plan *pool = point.pool;
    const struct study_options *options = &design->options;

    if (options->choice.predict && design->point_count)
        return FAIL(err, STATUS_USAGE,
                    "--predict fills in one matrix, and a sweep or a variant makes several. Make a "
                    "study for each");
    pool->is_pool = true;
    pool->outputs.quiet |= !pool->outputs.log_base;
    pool->withholds_input = options->slurm.wanted;
    pool->stop.least_ns =
        pool->stop.timeout_ns ? MIN(SHORTEST_RUN, pool->stop.timeout_ns / 4) : SHORTEST_RUN;
    if (design->point_count && pool->count != design->points->pool->count)
        return FAIL(err, STATUS_USAGE,
                    "a value of the sweep changes the number of workloads. Choose another "
                    "--separator");
    if (!plan_check(arena, pool, err))
        return false;
    APPEND(arena, design->points, design->point_count, point);
    *map_number(arena, &design->points_by_key,
                text_key(design_key(arena, point.params, point.variant, ""))) = design->point_count;
    warnings_merge(arena, &design->notes, pool->notes);
    FOR_EACH_WORKLOAD (workload, pool) {
        programs_add(arena, &design->programs, workload);
        if (workload->progress && !options->switchback_ns)
            warnings_add_about(arena, &design->notes, WARN_IDLE_OPTION, workload->name,
                               "has a 'progress', which is for --switchback");
        if (workload->role == ROLE_SERVICE && workload->metrics.count && !workload->fresh)
            warnings_add_about(arena, &design->notes, WARN_IDLE_OPTION, workload->name,
                               "runs on from one run to the next, so its metrics belong to none, "
                               "and are not read. Give it 'fresh = true'");
    }
    return true;
}

bool design_choose_mixes(struct arena *arena, struct design *design, struct error *err)
{
    baselines_find_params(arena, design->points, design->point_count);
    FOR_EACH_POINT (point, design) {
        if (add_mixes(&(struct builder){arena, design, point, err}))
            continue;
        if (point->variant)
            error_add_context(err, "variant '%s'", point->variant);
        return point->params.names.count &&
               FAIL_WITHIN(err, "%s", params_format(arena, point->params));
    }
    return design->mix_count ||
           FAIL(err, STATUS_USAGE, "--require: no mix has '%s'. Add it to --mixes",
                design->limited.at->workload);
}

bool design_add_mix(struct arena *arena, struct design *design, struct named_mix mix,
                    struct error *err)
{
    SCOPED_ARENA(scratch);
    const size_t position = map_find_number(
        &design->points_by_key, text_key(design_key(&scratch, mix.params, mix.variant, "")));
    const struct workload **measured;
    struct choice choice = {0};

    if (!position)
        return true;

    const struct point *point = &design->points[position - 1];
    const struct builder builder = {arena, design, point, err};
    const struct strings names = find_measured(&scratch, point->pool, &measured);
    size_t *mentions = NEW_ARRAY(&scratch, size_t, names.count);
    for (size_t m = 0; m < mix.workloads.count; m++)
        for (size_t i = 0; i < names.count; i++)
            if (same(utf8_repair(&scratch, names.at[i]),
                     utf8_repair(&scratch, mix.workloads.at[m])) &&
                mentions[i]++ % workload_copies(measured[i]) == 0)
                APPEND(&scratch, choice.at, choice.count, i);
    return !choice.count || add_mix(&builder, measured, choice);
}

static int by_id(const void *left, const void *right)
{
    return ORDER(((const struct trial *)left)->id, ((const struct trial *)right)->id);
}

/* `ids` has those of the stored mixes, plus 1, by their keys. The others take the free ones. */
static void renumber(struct arena *arena, struct design *design, const struct map *ids)
{
    SCOPED_ARENA(scratch);
    struct trial **unnumbered = NULL;
    size_t count = 0;

    design->mixes_by_id = (struct map){0};
    design->next_id = 0;
    for (struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++) {
        const size_t id = map_find_number(ids, text_key(trial_key(&scratch, mix)));

        if (id && map_add(arena, &design->mixes_by_id, NUMBER_KEY(id - 1)))
            mix->id = (uint32_t)id - 1;
        else
            APPEND(&scratch, unnumbered, count, mix);
    }
    for (size_t i = 0; i < count; i++)
        unnumbered[i]->id = take_free_id(arena, design);
    qsort(design->mixes, design->mix_count, sizeof *design->mixes, by_id);
    for (size_t position = 0; position < design->mix_count; position++)
        index_mix(arena, design, position);
    for (struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++)
        mix->plain_id = find_plain(design, mix)->id;
}

bool design_adopt_mixes(struct arena *arena, struct design *design, struct named_mixes stored,
                        struct error *err)
{
    SCOPED_ARENA(scratch);
    struct map ids = {0};

    for (const struct named_mix *mix = stored.at; mix < stored.at + stored.count; mix++) {
        const char *key = named_mix_key(&scratch, *mix);

        if (!map_has(&design->mixes_by_key, text_key(key)) &&
            !design_add_mix(arena, design, *mix, err))
            return false;
        if (!map_has(&design->mixes_by_key, text_key(key)))
            return FAIL(err, STATUS_USAGE,
                        "the stored mix %s cannot run with these workloads, since a service or a "
                        "background workload joins every mix. Keep those as they were, or choose a "
                        "new folder",
                        key);
        *map_number(&scratch, &ids, text_key(key)) = (size_t)mix->id + 1;
    }
    renumber(arena, design, &ids);
    return true;
}

void design_identify(struct arena *arena, struct design *design)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    const char *victim = options->choice.victim ? options->choice.victim : "";
    uint64_t hash = programs_hash(&design->programs, HASH_START);

    hash = hash_text(hash, arena_printf(&scratch, "%" PRIu64 " %d %s", options->warmup,
                                        options->choice.predict, victim));
    FOR_EACH_POINT (point, design)
        FOR_EACH_WORKLOAD (workload, point->pool)
            hash = hash_text(
                hash, params_format(&scratch, workload_settings(&scratch, point->pool, workload)));
    for (size_t i = 0; i < design->mix_count; i++)
        hash = hash_text(hash, trial_key(&scratch, &design->mixes[i]));
    design->id = hash_format(arena, hash);
}
