#include "study/trial.h"

#include "base/utf8.h"

const char *design_key(struct arena *arena, struct params params, const char *variant,
                       const char *names)
{
    return utf8_repair(arena,
                       arena_printf(arena, "%s%s%s%s%s", names, params.names.count ? ", " : "",
                                    params_format(arena, params_masked(arena, params)),
                                    variant ? ", " : "", variant ? variant : ""));
}

struct named_mix trial_named(struct arena *arena, const struct trial *trial)
{
    struct named_mix named = {trial->id, trial->params, .variant = trial->variant};
    /* A baseline goes by its workload, without the services. */
    const size_t count = trial->is_baseline ? 1 : trial->plan.count;

    for (size_t i = 0; i < count; i++)
        strings_add(arena, &named.workloads, trial->plan.workloads[i].name);
    return named;
}

const char *named_mix_key(struct arena *arena, struct named_mix mix)
{
    return design_key(arena, mix.params, mix.variant, strings_join(arena, mix.workloads, " + "));
}

const char *trial_key(struct arena *arena, const struct trial *trial)
{
    return named_mix_key(arena, trial_named(arena, trial));
}

void trial_enrol(struct arena *arena, struct trial *trial, struct workload workload, uint32_t slot)
{
    size_t count = trial->plan.count;

    APPEND(arena, trial->slots, count, slot);
    APPEND(arena, trial->plan.workloads, trial->plan.count, workload);
}
