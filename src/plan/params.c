#include "plan/params.h"

#include "base/hash.h"
#include "base/secrets.h"

void params_add(struct arena *arena, struct params *params, const char *name, const char *value)
{
    strings_add(arena, &params->names, name);
    strings_add(arena, &params->values, value);
}

/* If `text` starts with the name and then `closing`: what follows. */
static const char *after_name(const char *text, const char *name, const char *closing)
{
    const char *rest = after_prefix(text, name);

    return rest ? after_prefix(rest, closing) : NULL;
}

/* Adds what the text at a '{' stands for, and returns what follows it. */
static const char *take_brace(struct arena *arena, struct params params, const char *text,
                              struct strings *pieces)
{
    for (size_t i = 0; i < params.names.count; i++) {
        const char *name = params.names.at[i];
        const char *literal = text[1] == '{' ? after_name(text + 2, name, "}}") : NULL;
        const char *rest = literal ? literal : after_name(text + 1, name, "}");

        if (rest) {
            strings_add(arena, pieces,
                        literal ? arena_printf(arena, "{%s}", name) : params.values.at[i]);
            return rest;
        }
    }
    strings_add(arena, pieces, "{");
    return text + 1;
}

const char *params_fill(struct arena *arena, struct params params, const char *text)
{
    SCOPED_ARENA(scratch);
    struct strings pieces = {0};

    if (!text || !params.names.count)
        return text;
    for (const char *brace; (brace = strchr(text, '{'));) {
        strings_add(&scratch, &pieces, arena_strndup(&scratch, text, (size_t)(brace - text)));
        text = take_brace(&scratch, params, brace, &pieces);
    }
    strings_add(&scratch, &pieces, text);
    return strings_join(arena, pieces, "");
}

struct params params_masked(struct arena *arena, struct params params)
{
    struct params masked = {0};

    for (size_t i = 0; i < params.names.count; i++) {
        const char *value = params.values.at[i];
        const bool is_secret =
            secret_is(params.names.at[i], value) && !after_prefix(value, SECRET_MASK);

        params_add(arena, &masked, params.names.at[i],
                   is_secret ? arena_printf(arena, SECRET_MASK "%04x",
                                            (uint16_t)hash_text(HASH_START, value))
                             : secrets_mask_line(arena, value, NULL));
    }
    return masked;
}

const char *params_format(struct arena *arena, struct params params)
{
    struct strings pairs = {0};

    for (size_t i = 0; i < params.names.count; i++)
        strings_add(arena, &pairs,
                    arena_printf(arena, "%s=%s", params.names.at[i], params.values.at[i]));
    return strings_join(arena, pairs, " ");
}

struct params params_with(struct arena *arena, struct params params, const char *name,
                          const char *value)
{
    struct params copy = {0};
    size_t i = 0;

    for (; i < params.names.count && strcmp(params.names.at[i], name) < 0; i++)
        params_add(arena, &copy, params.names.at[i], params.values.at[i]);
    params_add(arena, &copy, name, value);
    for (; i < params.names.count; i++)
        if (!same(params.names.at[i], name))
            params_add(arena, &copy, params.names.at[i], params.values.at[i]);
    return copy;
}

const char *params_find(struct params params, const char *name)
{
    for (size_t i = 0; i < params.names.count; i++)
        if (same(params.names.at[i], name))
            return params.values.at[i];
    return NULL;
}

struct params params_without(struct arena *arena, struct params params, const char *name)
{
    struct params rest = {0};

    for (size_t i = 0; i < params.names.count; i++)
        if (!same(params.names.at[i], name))
            params_add(arena, &rest, params.names.at[i], params.values.at[i]);
    return rest;
}
