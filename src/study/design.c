#include "study/design.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "plan/check.h"
#include "plan/cpus.h"
#include "study/subjects.h"

/*
 * A first start is slower than those that follow it. In a mix a short workload has many, so it must
 * have many alone too.
 */
#define SHORTEST_RUN (50 * MILLISECOND)

struct builder {
    struct arena *arena;
    struct design *design;
    struct plan *pool;
    struct params params;
    const char *variant;
    struct error *err;
    size_t point; /* its position in the design */
};

const char *design_id(struct arena *arena, const struct design *design)
{
    return hash_name(arena, programs_hash(&design->programs, design->hash));
}

const char *design_key(struct arena *arena, struct params params, const char *variant,
                       const char *names)
{
    return utf8_repair(arena,
                       arena_printf(arena, "%s%s%s%s%s", names, params.names.count ? ", " : "",
                                    params_format(arena, params_masked(arena, params)),
                                    variant ? ", " : "", variant ? variant : ""));
}

const char *trial_key(struct arena *arena, const struct trial *trial)
{
    struct strings names = {0};

    /* A baseline goes by its workload, without the services. */
    for (size_t i = 0; i < (trial->baseline_count ? trial->plan.count : 1); i++)
        strings_add(arena, &names, trial->plan.workloads[i].name);
    return design_key(arena, trial->params, trial->variant, strings_join(arena, names, " + "));
}

const char *condition_key(struct arena *arena, const struct condition *condition)
{
    return design_key(arena, *condition->params, condition->variant,
                      condition_names(arena, condition, SIZE_MAX, " + "));
}

struct params design_fingerprints(struct arena *arena, const struct design *design)
{
    struct params all = {0};

    for (const struct point *p = design->points; p < design->points + design->point_count; p++)
        for (const struct workload *w = p->pool->workloads; w < p->pool->workloads + p->pool->count;
             w++)
            params_add(arena, &all, design_key(arena, p->params, p->variant, w->name),
                       workload_fingerprint(arena, p->pool, w));
    return all;
}

static struct trial empty_trial(const struct builder *p)
{
    struct trial trial = {
        .plan = *p->pool, .params = params_masked(p->arena, p->params), .variant = p->variant};

    trial.plan.workloads = NULL;
    trial.plan.count = 0;
    trial.plan.notes = (struct warnings){0};
    return trial;
}

static void enrol(const struct builder *p, struct trial *trial, struct workload workload,
                  uint32_t slot)
{
    size_t count = trial->plan.count;

    APPEND(p->arena, trial->slots, count, slot);
    APPEND(p->arena, trial->plan.workloads, trial->plan.count, workload);
}

static const char *service_cpus(struct arena *arena, const struct plan *mix)
{
    struct strings all = {0};

    for (size_t i = 0; i < mix->count; i++)
        if (mix->workloads[i].service)
            strings_add(arena, &all, cpuset_format(arena, mix->workloads[i].cpus));
    return strings_join(arena, all, ":");
}

/* The workload comes first in it, and then the services. */
static size_t baseline_for(const struct builder *p, const struct plan *mix, uint32_t slot)
{
    SCOPED_ARENA(scratch);
    const struct workload *workload = &mix->workloads[slot];
    struct design *design = p->design;
    size_t *position =
        map_number(p->arena, &design->baseline_keys,
                   text_key(arena_printf(&scratch, "%zu %u %s %s %s", p->point, slot,
                                         service_cpus(&scratch, mix),
                                         cpuset_format(&scratch, workload->cpus), workload->name)));

    if (!*position) {
        struct trial trial = empty_trial(p);

        enrol(p, &trial, *workload, slot);
        for (uint32_t i = 0; i < mix->count; i++)
            if (mix->workloads[i].service)
                enrol(p, &trial, mix->workloads[i], i);
        trial.setting.sharing_known = trial.plan.count == 1;
        APPEND(p->arena, design->baselines, design->baseline_count, trial);
        *position = design->baseline_count;
    }
    /* perfgroup itself must run where it does in the mix, or a restart would cost less in one. */
    for (size_t i = 0; i < mix->count; i++)
        cpuset_merge(p->arena, &design->baselines[*position - 1].plan.cpus.reserved,
                     mix->workloads[i].cpus);
    return *position - 1;
}

static const char *first_metric(const struct workload *workload)
{
    return workload->metrics.count ? workload->metrics.at->name : "wall";
}

static bool share_baselines(const struct builder *p, struct trial *mix)
{
    SCOPED_ARENA(scratch);
    const struct trial as_it_is = {mix->plan, mix->params, .baseline_count = 1};
    const size_t position =
        map_find_number(&p->design->mix_keys, text_key(trial_key(&scratch, &as_it_is)));

    if (!position)
        return FAIL(p->err, STATUS_USAGE,
                    "the mix %s is stored only in a variant. Add it to --mixes",
                    trial_key(&scratch, &as_it_is));

    const struct trial *plain = &p->design->mixes[position - 1];

    mix->baselines = plain->baselines;
    mix->baseline_count = plain->baseline_count;
    for (size_t i = 0; i < plain->plan.count; i++) {
        const struct workload *workload = &plain->plan.workloads[i];

        strings_add(p->arena, &mix->baseline_cpus, cpuset_format(p->arena, workload->cpus));
        if (!workload->background &&
            !same(first_metric(workload), first_metric(&mix->plan.workloads[i])))
            return FAIL(p->err, STATUS_USAGE,
                        "it measures '%s' by another first metric than its baseline, which has "
                        "'%s'. Keep that one first",
                        workload->name, first_metric(workload));
    }
    return true;
}

/* A cluster's login host need not have the CPUs of its nodes. */
static bool leave_to_nodes(const struct builder *p)
{
    if (p->design->options.slurm.wanted)
        warnings_add(p->arena, &p->design->notes, WARN_PLACEMENT,
                     "the nodes must allow what this host does not: %s", p->err->message);
    return p->design->options.slurm.wanted;
}

/* Beside itself, a workload is to have a neighbour where it has the others: not on its own CPUs. */
static struct workload second_copy(const struct builder *p, struct workload workload)
{
    if (!workload.cpu_list || p->design->options.method == METHOD_FIRST)
        return workload;
    for (const struct workload *other = p->pool->workloads;
         other < p->pool->workloads + p->pool->count; other++) {
        if (!other->background && (!other->cpu_list || !same(other->cpu_list, workload.cpu_list))) {
            warnings_add(p->arena, &p->design->notes, WARN_PLACEMENT,
                         "where a workload with 'cpus' runs beside itself, its second copy takes "
                         "the CPUs of another workload. -c places all pairs alike");
            workload.cpu_list = other->cpu_list;
            break;
        }
    }
    return workload;
}

/* Background workloads and services join every mix, where they stand among those that are chosen.
 */
static void enrol_all(const struct builder *p, struct trial *mix,
                      const struct workload *const *measured, struct choice choice)
{
    size_t next = 0;

    for (size_t i = 0, position = 0; i < p->pool->count; i++) {
        const struct workload *workload = &p->pool->workloads[i];

        if (workload->background)
            enrol(p, mix, *workload, (uint32_t)mix->plan.count);
        for (size_t c = 0; !workload->background && c < choice.count; c++) {
            size_t first = 0;

            if (choice.at[c] != position)
                continue;
            while (choice.at[first] != choice.at[next])
                first++;
            enrol(p, mix,
                  first < next ? second_copy(p, *measured[choice.at[next]])
                               : *measured[choice.at[next]],
                  (uint32_t)mix->plan.count);
            next++;
        }
        position += !workload->background;
    }
}

static bool add_mix(const struct builder *p, const struct workload *const *measured,
                    struct choice choice)
{
    struct trial mix = empty_trial(p);
    struct sharing *shared;

    enrol_all(p, &mix, measured, choice);
    if (!cpus_assign(p->arena, &mix.plan, p->err) && !leave_to_nodes(p))
        return false;
    mix.setting.sharing_known =
        cpus_shared(p->arena, &mix.plan, &shared, &mix.setting.shared_count);
    mix.setting.shared = shared;
    p->pool->cpus.topology = mix.plan.cpus.topology;
    warnings_merge(p->arena, &p->design->notes, mix.plan.notes);
    mix.plan.notes = (struct warnings){0};
    if (p->variant && !share_baselines(p, &mix))
        return false;
    for (uint32_t slot = 0; !p->variant && slot < mix.plan.count; slot++)
        if (!mix.plan.workloads[slot].background)
            APPEND(p->arena, mix.baselines, mix.baseline_count, baseline_for(p, &mix.plan, slot));
    APPEND(p->arena, p->design->mixes, p->design->mix_count, mix);
    *map_number(p->arena, &p->design->mix_keys, text_key(trial_key(p->arena, &mix))) =
        p->design->mix_count;
    return true;
}

/* The first release's kinds of mix are in the hash by their number. */
static void hash_choices(const struct builder *p, struct choices choices)
{
    const struct choice_rules *rules = &p->design->options.choice;

    if (rules->victim)
        p->design->hash = hash_text(hash_text(p->design->hash, "victim"), rules->victim);
    for (size_t m = 0; (rules->list || rules->copies.count || rules->random) && m < choices.count;
         m++) {
        p->design->hash = hash_text(p->design->hash, "mix");
        for (size_t i = 0; i < choices.at[m].count; i++)
            hash_number(&p->design->hash, choices.at[m].at[i]);
    }
}

/* Gives their names. */
static struct strings find_measured(struct arena *arena, const struct plan *pool,
                                    const struct workload ***measured)
{
    struct strings names = {0};

    *measured = NEW_ARRAY(arena, const struct workload *, pool->count);
    for (const struct workload *w = pool->workloads; w < pool->workloads + pool->count; w++) {
        if (!w->background) {
            (*measured)[names.count] = w;
            strings_add(arena, &names, w->name);
        }
    }
    return names;
}

/* It begins with each workload beside itself, and the pairs that are listed. */
static bool add_pairs_to_choose_from(const struct builder *p,
                                     const struct workload *const *measured, struct strings names)
{
    SCOPED_ARENA(scratch);
    const struct choice_rules *rules = &p->design->options.choice;
    struct choices pairs = {0}, listed = {0};
    struct map wanted = {0};

    if (p->point)
        return FAIL(p->err, STATUS_USAGE,
                    "--predict fills in one matrix, and a sweep or a variant makes several. Make a "
                    "study for each");
    if (!choices_make(&scratch, &(struct choice_rules){.mixes = MIXES_PAIRS}, names, 0,
                      STUDY_MOST_MIXES, &pairs, p->err) ||
        (rules->list &&
         !choices_make(&scratch, rules, names, 0, STUDY_MOST_MIXES, &listed, p->err)))
        return false;
    for (const struct choice *mix = listed.at; mix < listed.at + listed.count; mix++) {
        if (mix->count != 2)
            return FAIL(
                p->err, STATUS_USAGE,
                "a study with --predict has only pairs. Measure the other mixes in a new folder");
        *map_pointer(&scratch, &wanted,
                     NUMBER_KEY(MIN(mix->at[0], mix->at[1]), MAX(mix->at[0], mix->at[1]))) =
            &listed;
    }
    p->design->hash = hash_text(p->design->hash, "predict");
    for (const struct choice *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
        if (!add_mix(p, measured, *pair))
            return false;
        p->design->mixes[p->design->mix_count - 1].wanted =
            pair->at[0] == pair->at[1] ||
            map_find_pointer(&wanted, NUMBER_KEY(pair->at[0], pair->at[1]));
    }
    return true;
}

static bool add_mixes(const struct builder *p)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &p->design->options;
    const struct workload **measured;
    const struct strings names = find_measured(&scratch, p->pool, &measured);
    struct choices choices = {0};
    bool has_load = options->has_variants;

    for (size_t i = 0; i < p->pool->count; i++)
        has_load |= p->pool->workloads[i].background && !p->pool->workloads[i].service;
    if (options->choice.predict)
        return add_pairs_to_choose_from(p, measured, names);
    if (!choices_make(&scratch, &options->choice, names, options->seed,
                      STUDY_MOST_MIXES - p->design->mix_count, &choices, p->err))
        return false;
    hash_choices(p, choices);
    for (size_t m = 0; m < choices.count; m++) {
        if (choices.at[m].count < 2 && !has_load)
            return FAIL(p->err, STATUS_USAGE,
                        "a mix of one workload has nothing to slow it. Add another, or use --mixes "
                        "pairs to run it beside itself");
        if (!add_mix(p, measured, choices.at[m]))
            return false;
    }
    return true;
}

bool design_add_point(struct arena *arena, struct design *design, struct plan *pool,
                      struct params params, const char *variant, struct error *err)
{
    const struct builder p = {arena, design, pool, params, variant, err, design->point_count};
    const struct point point = {pool, params, variant};
    const struct study_options *options = &design->options;
    /* Since the first method, studies that differ only in their length are repetitions. */
    const bool by_length = options->method == METHOD_FIRST;
    struct hashed_options hashed = {options->choice.predict ? MIXES_PAIRS : options->choice.mixes,
                                    by_length ? options->rounds : 0, options->warmup,
                                    by_length ? options->precision : 0, false};

    pool->is_pool = true;
    pool->outputs.quiet |= !pool->outputs.log_base;
    pool->withholds_input = design->options.slurm.wanted || design->options.method == METHOD_FIRST;
    pool->stop.least_ns =
        pool->stop.timeout_ns ? MIN(SHORTEST_RUN, pool->stop.timeout_ns / 4) : SHORTEST_RUN;
    if (design->point_count)
        pool->cpus.topology = design->points[design->point_count - 1].pool->cpus.topology;
    if (!plan_check(arena, pool, err))
        return false;
    APPEND(arena, design->points, design->point_count, point);
    *map_number(arena, &design->point_keys, text_key(design_key(arena, params, variant, ""))) =
        design->point_count;
    warnings_merge(arena, &design->notes, pool->notes);
    hash_point(&design->hash, point, hashed);
    hashed.resolved = true;
    hash_point(&design->resolved_hash, point, hashed);
    for (size_t i = 0; i < pool->count; i++)
        programs_add(arena, &design->programs, &pool->workloads[i]);
    return (p.point || subjects_check(pool, options->requirements, options->protect, err)) &&
           add_mixes(&p);
}

static bool add_stored_mix(struct arena *arena, struct design *design, const struct condition *mix,
                           struct error *err)
{
    SCOPED_ARENA(scratch);
    const size_t position = map_find_number(
        &design->point_keys, text_key(design_key(&scratch, *mix->params, mix->variant, "")));
    const struct workload **measured;
    struct choice choice = {0};

    if (!position)
        return true;

    const struct point *point = &design->points[position - 1];
    const struct strings names = find_measured(&scratch, point->pool, &measured);
    for (const struct participant *m = mix->members; m < mix->members + mix->count; m++)
        for (size_t i = 0; i < names.count; i++)
            if (same(utf8_repair(&scratch, names.at[i]), m->name))
                APPEND(&scratch, choice.at, choice.count, i);
    return !choice.count || add_mix(&(struct builder){arena, design, point->pool, point->params,
                                                      point->variant, err, position - 1},
                                    measured, choice);
}

static bool has_same_cpus(const struct trial *mix, const struct trial_result *run)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < run->count; i++)
        if (!same(run->observations[i].cpus, cpuset_format(&scratch, mix->plan.workloads[i].cpus)))
            return false;
    return true;
}

/* Finds it in the design, or adds it. */
static bool keep_mix(struct arena *arena, struct design *design, const struct trial_result *run,
                     size_t *position, struct error *err)
{
    const char *key = condition_key(arena, run->condition);

    if (!map_find_number(&design->mix_keys, text_key(key)) &&
        !add_stored_mix(arena, design, run->condition, err))
        return false;
    if (!(*position = map_find_number(&design->mix_keys, text_key(key))))
        return FAIL(err, STATUS_USAGE,
                    "the stored mix %s cannot run with these workloads, since a service or a "
                    "background workload joins every mix. Keep those as they were, or choose a new "
                    "folder",
                    key);
    return true;
}

bool design_keep_mixes(struct arena *arena, struct design *design, const struct results *stored,
                       struct error *err)
{
    SCOPED_ARENA(scratch);
    const size_t most = (size_t)stored->study.planned_mixes;
    const struct trial_result **runs = NEW_ARRAY(&scratch, const struct trial_result *, most);
    size_t *positions = NEW_ARRAY(&scratch, size_t, most); /* in the design, from 1; by number */

    FOR_EACH_STORED (run, stored)
        if (run->kind == TRIAL_MIX)
            runs[run->condition->mix] = run;
    for (size_t number = 0; number < most; number++)
        if (runs[number] && !keep_mix(arena, design, runs[number], &positions[number], err))
            return false;
    if (design->mix_count < most || design->mix_count > STUDY_MOST_MIXES)
        return FAIL(err, STATUS_USAGE,
                    design->mix_count < most
                        ? "the stored study has mixes that have yet to run, and this command lacks "
                          "them. Finish it with --resume first"
                        : "the study would have too many mixes. Choose a new folder");
    for (size_t t = 0; options_grow(&design->options) && t < stored->trials.count; t++) {
        const struct trial_result *run = stored->trials.at[t];
        const struct trial *mix =
            run->kind == TRIAL_MIX ? &design->mixes[positions[run->condition->mix] - 1] : NULL;

        if (mix && !run->failure && !mix->plan.cpus.no_pin && design->options.shard.count == 1 &&
            !has_same_cpus(mix, run))
            return FAIL(err, STATUS_USAGE,
                        "the stored runs of %s had other CPUs. Give the same with -c, or choose a "
                        "new folder",
                        trial_key(&scratch, mix));
    }

    struct trial *before = arena_copy(&scratch, design->mixes, design->mix_count, sizeof *before);
    bool *numbered = NEW_ARRAY(&scratch, bool, design->mix_count + 1);
    for (size_t number = 0; number < most; number++)
        numbered[positions[number]] = true;
    for (size_t number = 0, next = 1; number < design->mix_count; number++) {
        size_t position = number < most ? positions[number] : 0;

        for (; !position && next <= design->mix_count; next++)
            position = numbered[next] ? 0 : next;
        design->mixes[number] = before[position - 1];
    }
    return true;
}
