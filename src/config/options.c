#include "config/options.h"

#include "analysis/finding.h"
#include "analysis/requirement.h"
#include "base/file.h"
#include "base/quantity.h"
#include "output/format.h"

const char *option_key(struct arena *arena, const struct option_def *option)
{
    return option->key ? option->key
                       : strings_join(arena, strings_split(arena, option->name, '-'), "_");
}

const char *option_topic(const struct option_def *option)
{
    return option->topic ? option->topic : option->name;
}

const struct option_def *option_in_scope(const struct option_def *option, enum scope scope)
{
    for (const struct option_def *other = option_defs; other->doc; other++)
        if (other->only == scope && other->name && same(other->name, option->name))
            return other;
    return option;
}

bool option_is_flag(const struct option_def *option)
{
    return option->kind == OPTION_FLAG || option->kind == OPTION_NEGATED_FLAG;
}

bool option_is_list(const struct option_def *option)
{
    return option->kind == OPTION_LIST || option->kind == OPTION_WORDS;
}

const struct option_use *option_find(struct option_uses uses, const char *name)
{
    for (size_t i = uses.count; i--;) {
        const struct option_use *use = &uses.at[i];

        if (same(use->option->name, name))
            return same(use->value, "false") &&
                           (option_is_flag(use->option) || use->option->argument[0] == '[')
                       ? NULL
                       : use;
    }
    return NULL;
}

bool options_cover(struct option_uses uses, const char *topic)
{
    FOR_EACH_USE (use, uses)
        if (same(option_topic(use->option), topic))
            return true;
    return false;
}

const char *option_use_word(struct arena *arena, const struct option_use *use)
{
    const bool is_bare = option_is_flag(use->option) ||
                         (use->option->argument[0] == '[' && same(use->value, "true"));

    return is_bare ? arena_concat(arena, "--", use->option->name)
                   : arena_printf(arena, "--%s=%s", use->option->name, use->value);
}

const char *option_use_name(struct arena *arena, const struct option_use *use)
{
    return use->origin
               ? arena_printf(arena, "'%s' at %s", option_key(arena, use->option), use->origin)
               : arena_printf(arena, "--%s", use->option->name);
}

bool option_use_misplaced(const struct option_use *use, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *remedy =
        use->option->is_service_key
            ? arena_printf(&scratch,
                           "For a study, make the process a service in an experiment file, with "
                           "the key '%s' in place of a command",
                           option_key(&scratch, use->option))
            : "Use that, or leave it out";

    return FAIL(err, STATUS_USAGE, "%s belongs to 'perfgroup %s'. %s",
                option_use_name(&scratch, use), use->option->only == SCOPE_RUN ? "run" : "study",
                remedy);
}

static bool above_zero(bool above, const char *value, struct error *err)
{
    return above ||
           FAIL(err, STATUS_USAGE, "'%s' is too little. Give more than 0, or leave it out", value);
}

static bool set_text(const char **field, const char *value, struct error *err)
{
    *field = value;
    return *value || FAIL(err, STATUS_USAGE, "it is empty. Give it a value, or leave it out");
}

static void add_words(struct arena *arena, struct strings *list, const struct option_use *use)
{
    const struct strings words = strings_split(arena, use->value, ',');

    for (size_t i = 0; i < words.count; i++)
        strings_add(arena, list, words.at[i]);
}

static const char *path_of(struct arena *arena, const struct option_use *use, const char *folder)
{
    const char *value = use->value;

    return !use->origin || !*value || same(value, "-") || after_prefix(value, "tcp:")
               ? value
               : path_join(arena, folder, value);
}

static bool set_choice(const char *choices, unsigned *field, const char *value, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings known = strings_split(&scratch, choices, ',');
    size_t position;

    if (!parse_choice(value, known, &position, err))
        return false;
    *field = (unsigned)position;
    return true;
}

bool option_set_margin(IGNORED struct arena *arena, void *field, const char *value,
                       struct error *err)
{
    return margin_parse(value, field, err);
}

bool option_add_requirement(struct arena *arena, void *field, const char *value, struct error *err)
{
    if (same(value, "none")) {
        *(struct requirements *)field = (struct requirements){0};
        return true;
    }
    return requirements_add(arena, field, value, err);
}

static bool set(struct arena *arena, const struct option_use *use, const char *folder, void *field,
                struct error *err)
{
    const struct option_def *option = use->option;
    const char *value = use->value;

    if (option->set)
        return option->set(arena, field, value, err);
    switch (option->kind) {
    case OPTION_FLAG:
    case OPTION_NEGATED_FLAG:
        *(bool *)field = same(value, "true") == (option->kind == OPTION_FLAG);
        return true;
    case OPTION_TEXT:
        return set_text(field, value, err);
    case OPTION_PATH:
        return set_text(field, path_of(arena, use, folder), err);
    case OPTION_LIST:
        strings_add(arena, field, value);
        return true;
    case OPTION_WORDS:
        add_words(arena, field, use);
        return true;
    case OPTION_DURATION:
        return parse_duration(value, field, err) && above_zero(*(int64_t *)field > 0, value, err);
    case OPTION_ALLOWANCE:
        return parse_duration(value, field, err);
    case OPTION_COUNT:
        return parse_count(value, field, err) && above_zero(*(uint64_t *)field > 0, value, err);
    case OPTION_NUMBER:
        return parse_unsigned(value, after_prefix(value, "0x") ? 16 : 10, field) ||
               parse_count(value, field, err);
    case OPTION_PERCENT:
        return parse_percent(value, field, err);
    case OPTION_FORMAT:
        return format_parse(value, option->formats, field, err);
    case OPTION_CHOICE:
        return set_choice(option->choices, field, value, err);
    case OPTION_OTHER:
    case OPTION_HEADING:
        break;
    }
    return true;
}

/* Only the last use has any effect. A bare --slurm has the value "true", and loses nothing. */
static bool check_once(struct option_uses uses, const struct option_use *use, struct error *err)
{
    const struct option_use *last = use->option->once ? option_find(uses, use->option->name) : NULL;

    return !last || same(use->value, last->value) || same(use->value, "true") ||
           FAIL(err, STATUS_USAGE, "--%s is given twice, and takes one value. %s",
                use->option->name, use->option->once);
}

bool options_apply(struct arena *arena, struct option_uses uses, const char *folder, void *target,
                   struct error *err)
{
    FOR_EACH_USE (use, uses) {
        if (!check_once(uses, use, err))
            return false;
        if (set(arena, use, folder, (char *)target + use->option->offset, err))
            continue;
        return use->origin ? FAIL_WITHIN(err, "%s: %s", use->origin, option_key(arena, use->option))
                           : FAIL_WITHIN(err, "--%s", use->option->name);
    }
    return true;
}
