#include "study/masking.h"

#include "base/secrets.h"
#include "base/shell.h"

static void find_in_workload(struct arena *arena, const struct workload *workload,
                             struct strings *secrets)
{
    const char *const hooks[] = {workload->prepare, workload->verify, workload->cleanup,
                                 workload->ready_command};

    secrets_mask_words(arena, workload->argv, secrets);
    secrets_mask_words(arena, workload->env, secrets);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        secrets_mask_line(arena, hooks[i], secrets);
}

static struct strings find_in_plan(struct arena *arena, const struct plan *plan)
{
    struct strings secrets = {0};

    secrets_mask_line(arena, plan->setup, &secrets);
    secrets_mask_line(arena, plan->teardown, &secrets);
    for (size_t i = 0; i < plan->count; i++)
        find_in_workload(arena, &plan->workloads[i], &secrets);
    return secrets;
}

struct strings masking_find_secrets(struct arena *arena, const struct design *design)
{
    struct strings secrets = {0};
    struct strings inherited = {0};

    FOR_EACH_POINT (point, design) {
        SCOPED_ARENA(scratch);
        const struct strings found = find_in_plan(&scratch, point->pool);

        for (size_t i = 0; i < found.count; i++)
            strings_include(arena, &secrets, found.at[i]);
    }
    for (char *const *variable = design->points->pool->environment; *variable; variable++)
        strings_add(arena, &inherited, *variable);
    secrets_mask_words(arena, inherited, &secrets);
    return secrets;
}

static bool has_masked_value(const struct point *point)
{
    SCOPED_ARENA(scratch);

    FOR_EACH_WORKLOAD (workload, point->pool)
        for (size_t i = 0; i < workload->env.count; i++)
            if (same(strchr(workload->env.at[i], '='), "=" SECRET_MASK))
                return true;
    for (size_t i = 0; i < point->params.values.count; i++)
        if (after_prefix(point->params.values.at[i], SECRET_MASK))
            return true;
    return strings_have(find_in_plan(&scratch, point->pool), SECRET_MASK);
}

bool masking_check_given(const struct design *design, const char *folder, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings of_slurm = {0};

    secrets_mask_words(&scratch, design->options.slurm.words, &of_slurm);
    FOR_EACH_POINT (point, design)
        if (has_masked_value(point) || strings_have(of_slurm, SECRET_MASK))
            return FAIL(err, STATUS_USAGE,
                        "the folder '%s' does not keep secrets. Give each value again in place "
                        "of " SECRET_MASK ", with --set or with the workloads. The study is: %s",
                        folder, shell_command(&scratch, design->origin.arguments));
    return true;
}

static void mask_workload(struct arena *arena, struct workload_record *w, struct strings secrets)
{
    struct workload *workload = arena_copy(arena, w->workload, 1, sizeof *workload);

    workload->argv = secrets_mask_words(arena, workload->argv, NULL);
    w->workload = workload;
    w->error = secrets_mask_output(arena, w->error, secrets);
    w->measures.at = arena_copy(arena, w->measures.at, w->measures.count, sizeof *w->measures.at);
    for (size_t i = 0; i < w->measures.count; i++)
        w->measures.at[i].reason = secrets_mask_output(arena, w->measures.at[i].reason, secrets);
}

/* The others are perfgroup's own sentences, which a short secret would only garble. */
static bool quotes_output(enum warning_code code)
{
    return code == WARN_CENSORED || code == WARN_HOOK_FAILED || code == WARN_METRIC_MISSING ||
           code == WARN_WARM_UP_FAILED || code == WARN_WRONG_OUTPUT;
}

struct record masking_apply(struct arena *arena, struct record record, struct strings secrets)
{
    struct study_tag *tag = arena_copy(arena, record.study, 1, sizeof *tag);
    struct warnings *warnings = &record.warnings;

    record.study = tag;
    tag->failure = secrets_mask_output(arena, tag->failure, secrets);
    tag->last_words = secrets_mask_output(arena, tag->last_words, secrets);
    tag->params = params_masked(arena, tag->params);
    warnings->at = arena_copy(arena, warnings->at, warnings->count, sizeof *warnings->at);
    for (size_t i = 0; i < warnings->count; i++)
        if (quotes_output(warnings->at[i].code))
            warnings->at[i].text = secrets_mask_output(arena, warnings->at[i].text, secrets);
    record.workloads = arena_copy(arena, record.workloads, record.count, sizeof *record.workloads);
    for (size_t i = 0; i < record.count; i++)
        mask_workload(arena, &record.workloads[i], secrets);
    return record;
}
