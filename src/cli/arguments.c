#include "cli/arguments.h"

#include <argp.h>

enum {
    FIRST_LONG_KEY = 256
};

struct reader {
    struct arena *arena;
    struct invocation *invocation;
    struct error *err;
};

static int key_of(const struct option_def *option)
{
    return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - option_defs);
}

static bool is_taken(const struct option_def *option, enum scope scope)
{
    return !option->only || option->only == scope;
}

static struct argp_option translate(struct arena *arena, const struct option_def *option,
                                    enum scope scope)
{
    const char *argument = option->argument;
    const bool optional = argument && argument[0] == '[';

    return (struct argp_option){
        .name = option->name,
        .key = key_of(option),
        .arg = optional ? arena_strndup(arena, argument + 1, strlen(argument) - 2) : argument,
        /* One of another subcommand is known, so that it can be refused by name. */
        .flags =
            (optional ? OPTION_ARG_OPTIONAL : 0) | (is_taken(option, scope) ? 0 : OPTION_HIDDEN),
        .doc = option->doc,
    };
}

static const struct argp_option *argp_options(struct arena *arena, enum scope scope)
{
    struct argp_option *options = NULL;
    const char *heading = NULL;
    size_t count = 0;

    for (const struct option_def *option = option_defs; option->doc; option++) {
        if (option->kind == OPTION_HEADING) {
            heading = option->doc;
            continue;
        }
        if (option_in_scope(option, scope) != option)
            continue;
        if (heading && is_taken(option, scope)) {
            APPEND(arena, options, count, {.doc = heading});
            heading = NULL;
        }
        APPEND(arena, options, count, translate(arena, option, scope));
    }
    APPEND(arena, options, count, {0});
    return options;
}

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    const struct reader *reader = state->input;
    struct invocation *invocation = reader->invocation;

    if (key == ARGP_KEY_ARG) {
        error_set(reader->err, STATUS_USAGE, "'%s' is not an option. Put '--' before each command",
                  value);
        return EINVAL;
    }
    for (const struct option_def *option = option_defs; option->doc; option++) {
        if (!option->name || key_of(option) != key)
            continue;
        if (!is_taken(option, invocation->scope)) {
            error_set(reader->err, STATUS_USAGE,
                      "--%s belongs to 'perfgroup %s'. Use that, or leave it out", option->name,
                      option->only == SCOPE_RUN ? "run" : "study");
            return EINVAL;
        }
        APPEND(reader->arena, invocation->uses.at, invocation->uses.count,
               {option, value ? value : "true", NULL});
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

bool arguments_parse(const struct command *command, enum scope scope, const char *doc,
                     struct invocation *invocation, struct error *err)
{
    const struct argp argp = {
        .options = argp_options(command->arena, scope),
        .parser = parse_option,
        .args_doc = "-- [@DIR] COMMAND [ARG...] ['<' FILE] [-- ...]\n-f FILE",
        .doc = doc,
    };
    const int end = options_end(command);

    *invocation = (struct invocation){.scope = scope, .environment = command->environment};
    for (int i = end + 1; i < command->argc; i++)
        strings_add(command->arena, &invocation->specs, command->argv[i]);

    error_set(err, STATUS_FAILED, "out of memory");
    if (argp_parse(&argp, end, command->argv, ARGP_IN_ORDER, NULL,
                   &(struct reader){command->arena, invocation, err}) != 0)
        return false;

    const struct option_use *file = option_find(invocation->uses, "file");
    for (const struct option_use *use = invocation->uses.at; file && use < file; use++)
        if (use->option == file->option)
            return FAIL(err, STATUS_USAGE, "--file is given twice. Put all into one file");
    return !file || experiment_read(command->arena, file->value, &invocation->experiment, err);
}
