#include "analysis/condition.h"

#include "record/record.h"

/* Each text comes after its length, so that no name can pass for a separator. */
static void add_part(struct arena *arena, struct strings *parts, const char *text)
{
    strings_add(arena, parts, text ? arena_printf(arena, "%zu:%s", strlen(text), text) : "-");
}

const char *condition_key(struct arena *arena, const struct condition *condition)
{
    struct strings parts = {0};

    add_part(arena, &parts, params_format(arena, *condition->params));
    add_part(arena, &parts, condition->variant);
    add_part(arena, &parts, condition->cpus);
    add_part(arena, &parts, condition->service_cpus);
    for (size_t i = 0; i < condition->count; i++) {
        const struct participant *member = &condition->members[i];

        add_part(arena, &parts, member->name);
        strings_add(arena, &parts, arena_printf(arena, "%u %d", member->slot, member->role));
    }
    return strings_join(arena, parts, " ");
}

const char *condition_variant(const struct condition *condition)
{
    return variant_or_default(condition->variant);
}

struct params condition_factors(struct arena *arena, const struct condition *condition)
{
    const struct params *params = condition->params;
    struct params factors = {0};

    for (size_t i = 0; i < params->names.count; i++)
        params_add(arena, &factors, params->names.at[i], params->values.at[i]);
    params_add(arena, &factors, "variant", condition_variant(condition));
    params_add(arena, &factors, "hardware", condition->machine->label);
    return factors;
}

static struct strings names_without(struct arena *arena, const struct condition *condition,
                                    size_t except)
{
    struct strings names = {0};

    for (size_t i = 0; i < condition->count; i++)
        if (i != except)
            strings_add(arena, &names, condition->members[i].name);
    return names;
}

const char *condition_names(struct arena *arena, const struct condition *condition, size_t except,
                            const char *separator)
{
    return strings_join(arena, names_without(arena, condition, except), separator);
}

const char *members_title(struct arena *arena, struct strings names)
{
    struct strings parts = {0};

    for (size_t i = 0; i < names.count;) {
        size_t copies = 1;

        while (i + copies < names.count && same(names.at[i + copies], names.at[i]))
            copies++;
        if (copies > 2) {
            strings_add(arena, &parts,
                        arena_printf(arena, "%zu copies of %s", copies, names.at[i]));
            i += copies;
        } else {
            strings_add(arena, &parts, names.at[i++]);
        }
    }
    return strings_join(arena, parts, " + ");
}

const char *condition_title(struct arena *arena, const struct condition *condition)
{
    return arena_printf(
        arena, "%s%s%s%s", members_title(arena, names_without(arena, condition, SIZE_MAX)),
        condition->params->names.count ? ", " : "", params_format(arena, *condition->params),
        condition->mix == UNKNOWN ? " alone"
        : condition->variant      ? arena_concat(arena, ", ", condition->variant)
                                  : "");
}
