#include "config/parameters.h"

#include <stdlib.h>

/* At commas, but for those after a backslash. Blanks around a value are dropped. */
static struct strings split_values(struct arena *arena, const char *text)
{
    const struct strings pieces = strings_split(arena, text, ',');
    struct strings values = {0};
    const char *value = "";

    for (size_t i = 0; i < pieces.count; i++) {
        value = arena_concat(arena, value, pieces.at[i]);
        if (has_suffix(value, "\\") && i + 1 < pieces.count) {
            value = arena_printf(arena, "%.*s,", (int)strlen(value) - 1, value);
            continue;
        }
        strings_add(arena, &values, text_trimmed(arena, value));
        value = "";
    }
    return values;
}

static bool parse(struct arena *arena, const char *text, struct sweep *sweep, struct error *err)
{
    const size_t length = strspn(text, PARAMETER_LETTERS);

    if (!length || text[length] != '=')
        return FAIL(err, STATUS_USAGE,
                    "'%s' is not NAME=A,B, with letters, digits, _ and - in NAME. Write one like "
                    "size=1M,8M",
                    text);
    *sweep = (struct sweep){arena_strndup(arena, text, length), "--sweep",
                            split_values(arena, text + length + 1)};
    return (sweep->values.count && !strings_have(sweep->values, "")) ||
           FAIL(err, STATUS_USAGE, "'%s' has an empty value. Fill it in, or drop its comma",
                sweep->name);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct sweep *)left)->name, ((const struct sweep *)right)->name);
}

/* Their order is part of a mix's name, so it must not change when one is given again. */
static bool add_typed(struct arena *arena, struct invocation *invocation, struct error *err)
{
    struct experiment *experiment = &invocation->experiment;
    const size_t in_file = experiment->sweep_count;
    struct strings typed = {0};
    struct sweep *all = NULL;
    size_t count = 0;

    for (size_t i = 0; i < in_file; i++)
        APPEND(arena, all, count, experiment->sweeps[i]);
    FOR_EACH_USE (use, invocation->uses) {
        struct sweep sweep;
        size_t position = 0;

        if (!same(use->option->name, "sweep"))
            continue;
        if (!parse(arena, use->value, &sweep, err))
            return FAIL_WITHIN(err, "--sweep");
        if (strings_have(typed, sweep.name))
            return FAIL(err, STATUS_USAGE, "--sweep: '%s' is swept twice. List all values in one",
                        sweep.name);
        strings_add(arena, &typed, sweep.name);
        if (sweep.values.count == 1)
            warnings_add(arena, &experiment->notes, WARN_IDLE_OPTION,
                         "--sweep gives '%s' only one value. Ranges are not expanded: list the "
                         "values, with commas between them",
                         sweep.name);
        while (position < in_file && !same(all[position].name, sweep.name))
            position++;
        if (position < in_file)
            all[position] = sweep;
        else
            APPEND(arena, all, count, sweep);
    }
    if (count > in_file)
        qsort(all + in_file, count - in_file, sizeof *all, by_name);
    experiment->sweeps = all;
    experiment->sweep_count = count;
    return true;
}

static bool any_value_has(struct option_uses uses, const char *text)
{
    FOR_EACH_USE (use, uses)
        if (!same(use->option->name, "sweep") && strstr(use->value, text))
            return true;
    return false;
}

static bool command_line_has(const struct invocation *invocation, const char *use)
{
    for (size_t i = 0; i < invocation->specs.count; i++)
        if (strstr(invocation->specs.at[i], use))
            return true;
    return any_value_has(invocation->uses, use);
}

static bool file_has(const struct experiment *experiment, const char *use)
{
    return experiment->text && strstr(experiment->text, use);
}

/* The option of the command line that silences a use of the parameter in the file, or NULL. */
static const struct option_use *overruling(const struct invocation *invocation, const char *use)
{
    SCOPED_ARENA(scratch);
    const struct experiment *experiment = &invocation->experiment;
    struct strings topics = {0};

    for (size_t i = 0; i < experiment->uses.count; i++)
        if (strstr(experiment->uses.at[i].value, use))
            strings_add(&scratch, &topics, option_topic(experiment->uses.at[i].option));
    for (const struct draft *draft = experiment->drafts;
         draft < experiment->drafts + experiment->count; draft++)
        for (const struct key_use *key = draft->keys.at; key < draft->keys.at + draft->keys.count;
             key++)
            if (key->key->topic && strstr(strings_join(&scratch, key->values, ","), use))
                strings_include(&scratch, &topics, key->key->topic);
    for (size_t i = 0; i < invocation->uses.count; i++)
        if (strings_have(topics, option_topic(invocation->uses.at[i].option)))
            return &invocation->uses.at[i];
    return NULL;
}

static bool check_used(const struct invocation *invocation, const struct sweep *sweep,
                       const char *use, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct experiment *experiment = &invocation->experiment;
    const struct option_use *rival = overruling(invocation, use);

    if (command_line_has(invocation, use))
        return true;
    /* The command line would win, and leave points that differ only in their labels. */
    if (rival)
        return FAIL(err, STATUS_USAGE, "%s contradicts the sweep of '%s' at %s. Leave one out",
                    option_use_name(&scratch, rival), sweep->name, sweep->origin);
    /* Commands on the command line take the place of the file's workloads. */
    return any_value_has(experiment->uses, use) ||
           (!invocation->specs.count && file_has(experiment, use)) ||
           FAIL(err, STATUS_USAGE, "%s: nothing uses '%s'. Write %s where its value belongs",
                sweep->origin, sweep->name, use);
}

static bool check_spelled_out(const struct sweep *sweep, struct error *err)
{
    return !(strings_have(sweep->values, "...") || strings_have(sweep->values, "\u2026")) ||
           FAIL(err, STATUS_USAGE,
                "%s: '%s' has dots for a value. List each, as in --sweep %s=$(seq -s, 10 10 100)",
                sweep->origin, sweep->name, sweep->name);
}

static bool check_distinct(const struct sweep *sweep, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct map values = {0};

    for (size_t i = 0; i < sweep->values.count; i++) {
        const struct params one = {{&(const char *){sweep->name}, 1}, {&sweep->values.at[i], 1}};
        const char *label = params_masked(&scratch, one).values.at[0];

        if (!map_add(&scratch, &values, text_key(label)))
            return FAIL(err, STATUS_USAGE, "%s: '%s' has the value '%s' twice. Keep one%s",
                        sweep->origin, sweep->name, label,
                        same(sweep->origin, "--sweep") ? ", or write \\, for a comma within a value"
                                                       : "");
    }
    return true;
}

bool parameters_settle(struct arena *arena, struct invocation *invocation, struct error *err)
{
    struct experiment *experiment = &invocation->experiment;

    if (!add_typed(arena, invocation, err))
        return false;
    for (size_t i = 0; i < experiment->sweep_count; i++) {
        const struct sweep *sweep = &experiment->sweeps[i];
        const char *use = arena_printf(arena, "{%s}", sweep->name);

        /* A sweep of `place` stands for place = "{place}" too. */
        if ((same(sweep->name, "place") || same(sweep->name, "cpu_list")) &&
            !file_has(experiment, use) && !command_line_has(invocation, use))
            APPEND(arena, experiment->uses.at, experiment->uses.count,
                   {option_with_key(arena, sweep->name, &(struct strings){0}), use, sweep->origin});
        if (!check_used(invocation, sweep, use, err) || !check_spelled_out(sweep, err) ||
            !check_distinct(sweep, err))
            return false;
    }
    return true;
}
