#include "config/variants.h"

#include "plan/check.h"

static bool parse(struct arena *arena, const char *text, struct variant_key *key, struct error *err)
{
    const size_t length = strspn(text, PARAMETER_LETTERS);

    if (!length || text[length] != ':')
        return FAIL(err, STATUS_USAGE,
                    "'%s' is not LABEL:WORKLOAD.KEY=VALUE, with letters, digits, _ and - in LABEL. "
                    "Write one like polite:xz.nice=19",
                    text);
    *key = (struct variant_key){.variant = arena_strndup(arena, text, length)};
    return key_use_parse(arena, text + length + 1, &key->workload, &key->use, err);
}

static bool add_context(const struct variant_key *key, struct error *err)
{
    error_add_context(err, "variant '%s'", key->variant);
    return key->origin && FAIL_WITHIN(err, "%s", key->origin);
}

static bool check(const struct variant_key *key, struct error *err)
{
    static const char *fixed[] = {"name", "background", "service"};

    if (same(key->variant, DEFAULT_VARIANT))
        return FAIL(err, STATUS_USAGE, "that is the name of the mix as it is. Choose another");
    if (same(key->use.key->name, "copies"))
        return FAIL(err, STATUS_USAGE,
                    "'copies' makes another mix, and no variant of this one. Sweep it: --sweep "
                    "n=1,2 --set '%s.copies={n}'",
                    key->workload);
    return !(key->use.key->is_target ||
             strings_have((struct strings){fixed, COUNT_OF(fixed)}, key->use.key->name)) ||
           FAIL(err, STATUS_USAGE,
                "'%s' says which baselines a workload has, and all variants share those. Leave it "
                "out",
                key->use.key->name);
}

bool variants_gather(struct arena *arena, const struct invocation *invocation,
                     struct variant_keys *keys, struct strings *names, struct error *err)
{
    for (size_t i = 0; i < invocation->experiment.variants.count; i++)
        APPEND(arena, keys->at, keys->count, invocation->experiment.variants.at[i]);
    for (const struct option_use *g = invocation->uses.at;
         g < invocation->uses.at + invocation->uses.count; g++) {
        struct variant_key key;

        if (!same(g->option->name, "variant"))
            continue;
        if (!parse(arena, g->value, &key, err))
            return FAIL_WITHIN(err, "--variant");
        APPEND(arena, keys->at, keys->count, key);
    }
    for (size_t i = 0; i < keys->count; i++) {
        if (!check(&keys->at[i], err))
            return add_context(&keys->at[i], err);
        strings_include(arena, names, keys->at[i].variant);
    }
    return true;
}

bool variant_apply(struct arena *arena, struct pmus *pmus, struct variant_keys keys,
                   const char *name, struct params params, struct request *request,
                   struct error *err)
{
    struct plan *plan = &request->plan;

    if (!plan_name_workloads(arena, plan, err))
        return false;
    for (const struct variant_key *key = keys.at; key < keys.at + keys.count; key++) {
        if (!same(key->variant, name))
            continue;

        struct workload *workload = plan_find(plan, key->workload, err);
        if (!workload ||
            !request_apply_key(arena, pmus, request, params, key->origin ? plan->folder : NULL,
                               key->use, workload, err))
            return add_context(key, err);
    }
    return true;
}
