#include "cli/arguments.h"

#include <argp.h>
#include <errno.h>

enum {
    FIRST_LONG_KEY = 256
};

struct reader {
    struct arena *arena;
    const struct syntax *syntax;
    struct arguments *arguments;
    struct error *err;

    /* Two lists in the same order. A heading has no definition. */
    struct argp_option *listed;
    const struct option_def **defined;
    size_t count;
};

static bool is_taken(const struct option_def *option, enum scope scope)
{
    return !option->only || option->only == scope;
}

static bool is_shown(const struct option_def *option, enum scope scope)
{
    return *option->doc && is_taken(option, scope) && !(option->unlisted & scope);
}

static const char *doc_of(const struct reader *r, const struct option_def *option)
{
    if (option->kind != OPTION_FORMAT)
        return option->doc;

    const unsigned formats = r->syntax->formats ? r->syntax->formats : option->formats;
    struct strings names = format_names(r->arena, formats);
    const char *last = names.at[--names.count];
    return arena_printf(r->arena, "%s %s or %s", option->doc, strings_join(r->arena, names, ", "),
                        last);
}

static void add(struct reader *r, struct argp_option listed, const struct option_def *option)
{
    size_t count = r->count;

    APPEND(r->arena, r->defined, count, option);
    APPEND(r->arena, r->listed, r->count, listed);
}

/* One of another subcommand is known but hidden, so that it can be refused by name. */
static void add_option(struct reader *r, const struct option_def *option)
{
    const char *argument = option->argument;
    const bool is_optional = argument && argument[0] == '[';
    const struct argp_option listed = {
        .name = option->name,
        .key = option->letter ? option->letter : FIRST_LONG_KEY + (int)r->count,
        .arg = is_optional ? arena_strndup(r->arena, argument + 1, strlen(argument) - 2) : argument,
        .flags = (is_optional ? OPTION_ARG_OPTIONAL : 0) |
                 (is_shown(option, r->syntax->scope) ? 0 : OPTION_HIDDEN),
        .doc = doc_of(r, option),
    };

    add(r, listed, option);
}

/* Either its common options, or all others. A heading appears only above an option that does. */
static void add_table(struct reader *r, const struct option_def *table, bool common)
{
    const enum scope scope = r->syntax->scope;
    const char *heading = common ? "Common options:" : NULL;

    for (const struct option_def *option = table; option->doc; option++) {
        if (option->kind == OPTION_HEADING) {
            heading = common ? heading : option->doc;
            continue;
        }
        if ((scope && option_in_scope(option, scope) != option) ||
            common != !!(option->common & scope))
            continue;
        if (heading && is_shown(option, scope)) {
            add(r, (struct argp_option){.doc = heading}, NULL);
            heading = NULL;
        }
        add_option(r, option);
    }
}

static bool take_operand(const struct reader *r, const char *word)
{
    if (r->syntax->scope)
        return FAIL(r->err, STATUS_USAGE, "'%s' is not an option. Put '--' before each command",
                    word);
    if (!r->syntax->usage)
        return FAIL(r->err, STATUS_USAGE, "'%s' is not an option. Leave it out", word);
    strings_add(r->arena, &r->arguments->operands, word);
    return true;
}

static bool take_option(const struct reader *r, const struct option_def *option, const char *value)
{
    struct option_uses *uses = &r->arguments->uses;
    const struct option_use use = {option, value ? value : "true", NULL};

    if (!is_taken(option, r->syntax->scope))
        return option_use_misplaced(&use, r->err);
    APPEND(r->arena, uses->at, uses->count, use);
    return true;
}

static error_t take_word(int key, char *value, struct argp_state *state) /* NOLINT: argp's type */
{
    const struct reader *r = state->input;

    if (key == ARGP_KEY_ARG)
        return take_operand(r, value) ? 0 : EINVAL;
    for (size_t i = 0; i < r->count; i++)
        if (r->defined[i] && r->listed[i].key == key)
            return take_option(r, r->defined[i], value) ? 0 : EINVAL;
    return ARGP_ERR_UNKNOWN;
}

/* Where the first "--" is in argv; or argc. */
static int start_of_commands(const struct command *command)
{
    int end = 1;

    while (end < command->argc && !same(command->argv[end], "--"))
        end++;
    return end;
}

static bool parse(const struct command *command, const struct syntax *syntax,
                  struct arguments *arguments, struct error *err)
{
    struct reader r = {command->arena, syntax, arguments, .err = err};
    const int end = syntax->takes_commands ? start_of_commands(command) : command->argc;

    add_table(&r, syntax->tables[0], true);
    for (size_t i = 0; i < COUNT_OF(syntax->tables) && syntax->tables[i]; i++)
        add_table(&r, syntax->tables[i], false);
    add(&r, (struct argp_option){0}, NULL);

    *arguments = (struct arguments){0};
    for (int i = end + 1; i < command->argc; i++)
        strings_add(command->arena, &arguments->commands, command->argv[i]);
    error_set(err, STATUS_FAILED, "out of memory");

    const struct argp argp = {r.listed, take_word, syntax->usage, .doc = syntax->doc};
    return argp_parse(&argp, end, command->argv, ARGP_IN_ORDER, NULL, &r) == 0;
}

bool arguments_read(const struct command *command, const struct syntax *syntax, void *target,
                    struct arguments *arguments, struct error *err)
{
    return parse(command, syntax, arguments, err) &&
           options_apply(command->arena, arguments->uses, NULL, target, err);
}

bool invocation_parse(const struct command *command, const struct syntax *syntax,
                      struct invocation *invocation, struct error *err)
{
    struct arguments arguments;

    if (!parse(command, syntax, &arguments, err))
        return false;
    *invocation = (struct invocation){syntax->scope, command->environment, arguments.uses,
                                      .specs = arguments.commands};
    return true;
}

bool invocation_read_file(struct arena *arena, struct invocation *invocation, const char *copy,
                          struct error *err)
{
    const struct option_use *file = option_find(invocation->uses, "file");

    return !file || experiment_read(arena, file->value, copy, &invocation->experiment, err);
}
