#include "study/design.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "plan/check.h"
#include "plan/cpus.h"

/*
 * A first start is slower than those that follow it. In a mix a short workload has many, so it must
 * have many alone too.
 */
#define SHORTEST_RUN (50 * MILLISECOND)

struct point {
    struct arena *arena;
    struct design *design;
    struct plan *pool;
    struct params params;
    const char *variant;
    struct error *err;
};

/*
 * Stored studies are resumed by these hashes, so what goes into them must never change. What the
 * first release had goes in by its place; all else by its name, and only where it is given.
 */
static void hash_number(uint64_t *hash, uint64_t number)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%" PRIu64, number);
    *hash = hash_text(*hash, digits);
}

static void hash_strings(uint64_t *hash, struct strings list)
{
    hash_number(hash, list.count);
    for (size_t i = 0; i < list.count; i++)
        *hash = hash_text(*hash, list.at[i] ? list.at[i] : "");
}

static void hash_named(uint64_t *hash, struct params fields)
{
    for (size_t i = 0; i < fields.names.count; i++)
        *hash = hash_text(hash_text(*hash, fields.names.at[i]), fields.values.at[i]);
}

static void hash_workload(uint64_t *hash, const struct workload *workload, bool resolved)
{
    const char *input = resolved ? workload->input : workload->written.input;
    const char *texts[] = {workload->name, resolved ? workload->dir : workload->written.dir,
                           workload->inherits_input ? NULL_DEVICE : input, workload->cpu_list,
                           workload->ready};
    struct strings env = workload->env;

    env.count -= workload->pwd && !resolved;
    hash_strings(hash, (struct strings){texts, COUNT_OF(texts)});
    hash_strings(hash, workload->argv);
    hash_strings(hash, env);
    hash_number(hash, workload->background);
    for (size_t i = 0; i < workload->events.count; i++)
        *hash = hash_text(*hash, workload->events.at[i].name);
    hash_named(hash, workload->keys);
}

static void hash_point(const struct point *p, uint64_t *hash, bool resolved)
{
    const struct plan *pool = p->pool;
    const struct study_options *options = &p->design->options;
    const uint64_t numbers[] = {
        (uint64_t)options->choice.mixes,
        options->rounds,
        (uint64_t)(options->precision * 1e8),
        options->warmup,
        pool->cpus.placement,
        pool->cpus.no_pin,
        pool->cpus.membind,
        pool->counting.scale,
        pool->counting.no_descendants,
        pool->counting.pinned,
        pool->counting.exclusive,
        pool->stop.restart,
        pool->stop.completions,
        pool->stop.budget,
        (uint64_t)pool->stop.duration_ns,
        (uint64_t)pool->stop.delay_ns,
        pool->count,
    };

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash_number(hash, numbers[i]);
    *hash = hash_text(*hash, pool->stop.budget_event ? pool->stop.budget_event : "");
    hash_strings(hash, pool->cpus.maps);
    hash_strings(hash, p->params.names);
    hash_strings(hash, p->params.values);
    for (size_t i = 0; i < pool->count; i++)
        hash_workload(hash, &pool->workloads[i], resolved);
    if (p->variant)
        *hash = hash_text(hash_text(*hash, "variant"), p->variant);
    if (pool->setup)
        *hash = hash_text(hash_text(*hash, "setup"), pool->setup);
    if (pool->teardown)
        *hash = hash_text(hash_text(*hash, "teardown"), pool->teardown);
}

static void add_program(struct arena *arena, struct design *design, const char *path)
{
    uint64_t hash = HASH_START;
    char bytes[64 * 1024];

    if ((*names_entry(arena, &design->program_paths, path))++)
        return;

    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t got; fd >= 0 && (got = read(fd, bytes, sizeof bytes)) > 0;)
        hash = hash_bytes(hash, bytes, (size_t)got);
    strings_add(arena, &design->programs, arena_printf(arena, "%016" PRIx64 " %s", hash, path));
}

/* A script that the program is given to run: `sh -c './a.sh x'`, `python3 a.py`. Or NULL. */
static const char *script_of(struct arena *arena, const struct workload *workload)
{
    const struct strings argv = workload->argv;
    const bool is_line = argv.count > 2 && same(argv.at[1], "-c") && has_suffix(argv.at[0], "sh");
    const char *word = is_line ? arena_strndup(arena, argv.at[2], strcspn(argv.at[2], " \t\n;|&<>"))
                       : argv.count > 1 ? argv.at[1]
                                        : "";
    const char *path = path_join(arena, workload->dir, word);
    struct stat info;

    return (is_line ? strchr(word, '/') != NULL
                    : has_suffix(word, ".sh") || has_suffix(word, ".py")) &&
                   stat(path, &info) == 0 && S_ISREG(info.st_mode)
               ? path
               : NULL;
}

const char *design_id(struct arena *arena, const struct design *design)
{
    uint64_t hash = design->hash;

    for (size_t i = 0; i < design->programs.count; i++)
        hash = hash_bytes(hash, design->programs.at[i], strcspn(design->programs.at[i], " "));
    return arena_printf(arena, "%016" PRIx64, hash);
}

static struct trial empty_trial(const struct point *p)
{
    struct trial trial = {.plan = *p->pool, .params = p->params, .variant = p->variant};

    trial.plan.workloads = NULL;
    trial.plan.count = 0;
    trial.plan.notes = (struct warnings){0};
    return trial;
}

static void enrol(const struct point *p, struct trial *trial, struct workload workload,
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
static size_t baseline_for(const struct point *p, const struct plan *mix, uint32_t slot)
{
    SCOPED_ARENA(scratch);
    const struct workload *workload = &mix->workloads[slot];
    struct design *design = p->design;
    size_t *position =
        names_entry(p->arena, &design->baseline_keys,
                    arena_printf(&scratch, "%zu %u %s %s %s", design->pool_count, slot,
                                 service_cpus(&scratch, mix),
                                 cpuset_format(&scratch, workload->cpus), workload->name));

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

static bool share_baselines(const struct point *p, struct trial *mix)
{
    const struct design *design = p->design;
    const struct trial *plain =
        &design->mixes[design->first_default +
                       (design->mix_count - design->first_default) % design->default_count];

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

static bool check_protect(const struct point *p)
{
    const char *protect = p->design->options.protect;
    struct strings known = {0};

    for (const struct workload *w = p->pool->workloads; w < p->pool->workloads + p->pool->count;
         w++) {
        if (w->background)
            continue;
        strings_add(p->arena, &known, w->name);
        strings_add(p->arena, &known, arena_concat(p->arena, w->name, ".wall"));
        for (size_t i = 0; i < w->metrics.count; i++)
            strings_add(p->arena, &known,
                        arena_printf(p->arena, "%s.%s", w->name, w->metrics.at[i].name));
    }
    return strings_have(known, protect) || FAIL(p->err, STATUS_USAGE,
                                                "--protect: '%s' has no slowdown; a service is "
                                                "judged by its client's.%s Give one of: %s",
                                                protect, strings_suggest(p->arena, known, protect),
                                                strings_join(p->arena, known, ", "));
}

/* A cluster's login host need not have the CPUs of its nodes. */
static bool leave_to_nodes(const struct point *p)
{
    if (p->design->options.slurm.wanted)
        warnings_add(p->arena, &p->design->notes, WARN_PLACEMENT,
                     "the nodes must allow what this host does not: %s", p->err->message);
    return p->design->options.slurm.wanted;
}

/* Beside itself, a workload is to have a neighbour where it has the others: not on its own CPUs. */
static struct workload second_copy(const struct point *p, struct workload workload)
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
static void enrol_all(const struct point *p, struct trial *mix,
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

static bool add_mix(const struct point *p, const struct workload *const *measured,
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
    return true;
}

/* The first release's kinds of mix are in the hash by their number. */
static void hash_choices(const struct point *p, struct choices choices)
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

static bool add_mixes(const struct point *p)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &p->design->options;
    const struct workload **measured = NEW_ARRAY(&scratch, const struct workload *, p->pool->count);
    struct strings names = {0};
    struct choices choices = {0};
    bool has_load = options->has_variants;

    for (const struct workload *w = p->pool->workloads; w < p->pool->workloads + p->pool->count;
         w++) {
        has_load |= w->background && !w->service;
        if (!w->background) {
            measured[names.count] = w;
            strings_add(&scratch, &names, w->name);
        }
    }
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
    const struct point p = {arena, design, pool, params, variant, err};

    pool->is_pool = true;
    pool->outputs.quiet |= !pool->outputs.log_base;
    pool->withholds_input = design->options.slurm.wanted || design->options.method == METHOD_FIRST;
    pool->stop.least_ns =
        pool->stop.timeout_ns ? MIN(SHORTEST_RUN, pool->stop.timeout_ns / 4) : SHORTEST_RUN;
    if (design->pool_count)
        pool->cpus.topology = design->pools[design->pool_count - 1]->cpus.topology;
    if (!plan_check(arena, pool, err))
        return false;
    APPEND(arena, design->pools, design->pool_count, pool);
    warnings_merge(arena, &design->notes, pool->notes);
    hash_point(&p, &design->hash, false);
    hash_point(&p, &design->resolved_hash, true);
    for (size_t i = 0; i < pool->count; i++) {
        const struct workload *workload = &pool->workloads[i];
        const char *script = script_of(arena, workload);

        if (workload->program)
            add_program(arena, design, path_join(arena, workload->dir, workload->program));
        if (script)
            add_program(arena, design, script);
    }
    if (variant)
        return add_mixes(&p);
    design->first_default = design->mix_count;
    if ((design->options.protect && !design->first_default && !check_protect(&p)) || !add_mixes(&p))
        return false;
    design->default_count = design->mix_count - design->first_default;
    return true;
}
