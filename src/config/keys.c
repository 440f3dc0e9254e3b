#include "config/keys.h"

#include <strings.h>

#include "base/shell.h"

const struct key_def *key_named(const char *name)
{
    for (const struct key_def *key = key_defs; key->name; key++)
        if (same(key->name, name))
            return key;
    return NULL;
}

struct strings key_names(struct arena *arena)
{
    struct strings names = {0};

    for (const struct key_def *key = key_defs; key->name; key++)
        strings_add(arena, &names, key->name);
    return names;
}

bool parse_truth(const char *text, bool *truth)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *truth = i % 2;
        if (strcasecmp(text, words[i]) == 0)
            return true;
    }
    return false;
}

static bool parse_value(struct arena *arena, const char *value, struct key_use *use,
                        struct error *err)
{
    bool truth = false;

    if (use->key->form == KEY_TRUTH && !parse_truth(value, &truth))
        return FAIL(err, STATUS_USAGE, "'%s' takes true or false", use->key->name);
    if (use->key->form != KEY_WORDS)
        strings_add(arena, &use->values,
                    use->key->form != KEY_TRUTH ? value
                    : truth                     ? "true"
                                                : "false");
    else if (!shell_split(arena, value, &use->values))
        return FAIL(err, STATUS_USAGE, "a quote is not closed in: %s. Close it", value);
    return (*value && use->values.count) ||
           FAIL(err, STATUS_USAGE, "'%s' is empty. Fill it in, or leave it out", use->key->name);
}

/* WORKLOAD.NAME=VALUE. Gives the value, or NULL. */
static const char *split(struct arena *arena, const char *text, const char **workload,
                         const char **name)
{
    const char *equals = strchr(text, '=');
    const char *dot = equals ? memrchr(text, '.', (size_t)(equals - text)) : NULL;

    if (!dot || dot == text)
        return NULL;
    *workload = arena_strndup(arena, text, (size_t)(dot - text));
    *name = arena_strndup(arena, dot + 1, (size_t)(equals - dot - 1));
    return equals + 1;
}

bool key_use_of_metric(struct arena *arena, const char *text, bool higher_is_better,
                       const char **workload, struct key_use *use, struct error *err)
{
    const char *name;
    const char *pattern = split(arena, text, workload, &name);

    if (!pattern)
        return FAIL(err, STATUS_USAGE,
                    "'%s' is not WORKLOAD.NAME=REGEX. Write one like 'x264.fps=([0-9.]+) fps'",
                    text);
    *use = (struct key_use){.key = key_named("metrics")};
    strings_add(arena, &use->values, arena_printf(arena, "%s.match=%s", name, pattern));
    strings_add(arena, &use->values,
                arena_printf(arena, "%s.better=%s", name, higher_is_better ? "higher" : "lower"));
    return true;
}

bool key_use_parse(struct arena *arena, const char *text, const char **workload,
                   struct key_use *use, struct error *err)
{
    const char *name;
    const char *value = split(arena, text, workload, &name);

    if (!value)
        return FAIL(err, STATUS_USAGE, "'%s' is not WORKLOAD.KEY=VALUE. Write one like xz.cpus=2",
                    text);
    *use = (struct key_use){.key = key_named(name)};
    if (!use->key)
        return FAIL(err, STATUS_USAGE, "unknown key '%s'.%s perfgroup-experiment(5) lists the keys",
                    name, strings_suggest(arena, key_names(arena), name));
    return parse_value(arena, value, use, err);
}

bool key_apply(struct key_context c, struct key_use use, struct params params)
{
    struct params *kept = &c.workload->keys;

    for (size_t i = 0; i < use.values.count; i++)
        strings_add(c.arena, &c.values, params_fill(c.arena, params, use.values.at[i]));
    c.value = c.values.at[0];
    c.key = use.key->name;

    /* Pairs add to those of an earlier use. */
    const char *text = strings_join(c.arena, c.values, "\n");
    if (use.key->form == KEY_PAIRS)
        for (size_t i = 0; i < kept->names.count; i++)
            if (same(kept->names.at[i], use.key->name))
                text = arena_printf(c.arena, "%s\n%s", kept->values.at[i], text);
    if (!use.key->is_basic)
        *kept = params_with(c.arena, *kept, use.key->name, text);
    return use.key->set(&c);
}
