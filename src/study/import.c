#include "study/import.h"

#include "base/hash.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "base/utf8.h"
#include "study/masking.h"

#define FINGERPRINT "keys and options (as a hash)"

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
    SCOPED_ARENA(scratch);

    return hash_text(hash, arena_printf(&scratch, "%" PRIu64, number));
}

static uint64_t hash_strings(uint64_t hash, struct strings list)
{
    hash = hash_number(hash, list.count);
    for (size_t i = 0; i < list.count; i++)
        hash = hash_text(hash, list.at[i] ? list.at[i] : "");
    return hash;
}

static uint64_t hash_options(const struct plan *pool)
{
    const uint64_t numbers[] = {pool->cpus.placement,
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
                                (uint64_t)pool->stop.delay_ns};
    uint64_t hash = HASH_START;

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash = hash_number(hash, numbers[i]);
    hash = hash_text(hash, pool->stop.budget_event ? pool->stop.budget_event : "");
    if (pool->setup)
        hash = hash_text(hash_text(hash, "setup"), pool->setup);
    if (pool->teardown)
        hash = hash_text(hash_text(hash, "teardown"), pool->teardown);
    return hash;
}

static struct params one_setting(struct arena *arena, const char *name, const char *value)
{
    struct params settings = {0};

    params_add(arena, &settings, name, value);
    return settings;
}

/* 0.2 stored this hash for each workload. */
static struct params fingerprint_of(struct arena *arena, const struct plan *pool,
                                    const struct workload *workload)
{
    const char *texts[] = {workload->name, workload->written.dir,
                           workload->inherits_input ? NULL_DEVICE : workload->written.input,
                           workload->cpu_list, workload->ready};
    const struct strings env = {workload->env.at, workload->env.count - (workload->pwd != NULL)};
    uint64_t hash = hash_strings(hash_options(pool), (struct strings){texts, COUNT_OF(texts)});

    hash = hash_strings(hash_strings(hash, workload->argv), env);
    hash = hash_number(hash, !workload_is_measured(workload));
    for (size_t i = 0; i < workload->events.count; i++)
        hash = hash_text(hash, workload->events.at[i].name);
    for (size_t i = 0; i < workload->keys.names.count; i++)
        if (!same(workload->keys.names.at[i], "fresh")) /* as all its services were */
            hash =
                hash_text(hash_text(hash, workload->keys.names.at[i]), workload->keys.values.at[i]);
    return one_setting(arena, FINGERPRINT, hash_format(arena, hash));
}

static struct params only_command(struct arena *arena, const char *command)
{
    return one_setting(arena, "command", utf8_printable(arena, command));
}

/* 0.1 stored nothing for each workload, so only what its runs say can be compared. */
static struct params command_of(struct arena *arena, IGNORED const struct plan *pool,
                                const struct workload *workload)
{
    return only_command(arena,
                        shell_command(arena, secrets_mask_words(arena, workload->argv, NULL)));
}

bool is_of_earlier_method(const json_t *plan)
{
    return json_integer_value(json_object_get(plan, "method")) < STUDY_METHOD;
}

/* With --predict, the number of mixes was that of all pairs, and not of those that were to run. */
static struct study_outline outline_of(struct parser *p, const json_t *object, const char *rounds,
                                       const char *mixes)
{
    return outline_parse_with_keys(p, object, rounds,
                                   field_truth(object, "predict") ? NULL : mixes);
}

struct stored_design import_design(struct parser *p, const json_t *plan)
{
    const char *arguments = after_prefix(field_text(p, plan, "command"), "perfgroup study ");
    struct stored_design stored = {
        .outline = outline_of(p, plan, "rounds", "mixes"),
        .programs = field_strings(p, plan, "programs"),
        .has_environment = json_object_get(plan, "environment") != NULL,
        .environment = field_pairs(p, plan, "environment"),
        .warmup = UNKNOWN,
        .has_fresh_services = true,
        .is_imported = true,
    };

    shell_split(p->arena, arguments ? arguments : "", &stored.arguments);
    secrets_mask_words(p->arena, stored.arguments, &stored.exposed_secrets);
    stored.has_secrets = strings_have(stored.exposed_secrets, SECRET_MASK);
    stored.home = (struct home){NULL, "..", programs_relative(p->arena, stored.programs)};
    FOR_EACH_ITEM (item, p, plan, "workloads")
        APPEND(p->arena, stored.workloads, stored.workload_count,
               {field_text(p, item, "key"),
                one_setting(p->arena, FINGERPRINT, field_text(p, item, "fingerprint"))});
    stored.settings_of = stored.workload_count ? fingerprint_of : command_of;
    if (!stored.workload_count)
        stored.caveat = "release 0.1 began the study, and kept no keys or options to check these "
                        "against. So the later rounds count as a repetition of it";
    return stored;
}

static void add_mixes(struct arena *arena, struct stored_design *stored,
                      const struct results *results)
{
    SCOPED_ARENA(scratch);
    struct map listed = {0};

    FOR_EACH_TRIAL (trial, results->stored) {
        const struct condition *condition = trial->condition;

        if (trial->kind != TRIAL_MIX ||
            !map_add(&scratch, &listed, NUMBER_KEY(condition->common_id)))
            continue;

        struct named_mix mix = {(uint32_t)condition->mix, *condition->params,
                                .variant = condition->variant};
        for (size_t i = 0; i < condition->count; i++)
            strings_add(arena, &mix.workloads, condition->members[i].name);
        APPEND(arena, stored->mixes.at, stored->mixes.count, mix);
    }
}

static void add_workloads(struct arena *arena, struct stored_design *stored,
                          const struct results *results)
{
    SCOPED_ARENA(scratch);
    struct map listed = {0};

    FOR_EACH_TRIAL (trial, results->stored) {
        for (size_t i = 0; i < trial->count; i++) {
            const struct observation *observation = &trial->observations[i];
            const char *key = design_key(&scratch, *trial->condition->params, NULL,
                                         observation->alone->members->name);

            if (map_add(&scratch, &listed, text_key(key)))
                APPEND(arena, stored->workloads, stored->workload_count,
                       {arena_strdup(arena, key), only_command(arena, observation->command)});
        }
    }
}

void import_complete(struct arena *arena, struct stored_design *stored,
                     const struct results *results)
{
    if (!stored->is_imported)
        return;
    stored->outline.victim = results->study.victim;
    stored->outline.precision = results->study.precision;
    add_mixes(arena, stored, results);
    if (stored->settings_of == command_of)
        add_workloads(arena, stored, results);
}

bool import_run(struct arena *arena, const struct stored_record *stored, struct strings secrets,
                struct record *record, struct error *err)
{
    const json_t *object = json_object_get(stored->json, "study");
    struct parser parser = {arena, NULL};
    struct study_tag tag = *stored->record.study;

    *record = stored->record;
    if (!json_object_get(object, "planned_rounds"))
        return true;
    if (!method_check(object, err))
        return false;

    const struct study_outline outline =
        outline_of(&parser, object, "planned_rounds", "planned_mixes");
    if (parser.bad_key)
        return FAIL(err, STATUS_BAD_DATA,
                    "its field '%s' is missing or wrong. Mend or remove this record",
                    parser.bad_key);
    tag.outline = arena_copy(arena, &outline, 1, sizeof outline);
    /* 0.1 ran workloads in other ways, and kept too little to tell if they are still the same. */
    if (!json_object_get(object, "method"))
        tag.attempt.circumstances = "method 1";
    record->study = &tag;

    struct strings all = {0};
    for (size_t i = 0; i < secrets.count; i++)
        strings_add(arena, &all, secrets.at[i]);
    for (size_t i = 0; i < record->count; i++)
        secrets_mask_words(arena, record->workloads[i].workload->argv, &all);
    *record = masking_apply(arena, *record, all);
    return true;
}
