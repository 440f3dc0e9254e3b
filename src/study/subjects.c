#include "study/subjects.h"

/* `option` names a slowdown: that of a workload, or of one of its measures. */
static bool check_subject(const struct plan *pool, const char *option, const char *subject,
                          struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings known = {0};

    for (const struct workload *w = pool->workloads; w < pool->workloads + pool->count; w++) {
        if (w->background)
            continue;
        strings_add(&scratch, &known, w->name);
        strings_add(&scratch, &known, arena_concat(&scratch, w->name, ".wall"));
        strings_add(&scratch, &known, arena_concat(&scratch, w->name, ".cpu"));
        for (size_t i = 0; i < w->metrics.count; i++)
            strings_add(&scratch, &known,
                        arena_printf(&scratch, "%s.%s", w->name, w->metrics.at[i].name));
    }
    return strings_have(known, subject) ||
           FAIL(err, STATUS_USAGE,
                "%s: '%s' has no slowdown; a service is judged by its client's.%s Give one of: %s",
                option, subject, strings_suggest(&scratch, known, subject),
                strings_join(&scratch, known, ", "));
}

static bool check_direction(const struct plan *pool, const struct requirement *requirement,
                            struct error *err)
{
    for (const struct workload *w = pool->workloads; w < pool->workloads + pool->count; w++) {
        const char *rest = after_prefix(requirement->subject, w->name);

        for (size_t i = 0; i < w->metrics.count; i++) {
            const struct metric *metric = &w->metrics.at[i];
            const bool is_named = rest && *rest == '.' && same(rest + 1, metric->name);
            const bool is_implied = rest && !*rest && i == 0;

            if ((is_named || is_implied) &&
                !requirement_check_direction(requirement, is_named, metric->higher_is_better, err))
                return FAIL_WITHIN(err, "--require");
        }
    }
    return true;
}

bool subjects_check(const struct plan *pool, struct requirements requirements, const char *protect,
                    struct error *err)
{
    for (size_t i = 0; i < requirements.count; i++)
        if (!check_subject(pool, "--require", requirements.at[i].subject, err) ||
            !check_direction(pool, &requirements.at[i], err))
            return false;
    return !protect || check_subject(pool, "--protect", protect, err);
}
