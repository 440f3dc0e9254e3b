/* The command line of any subcommand, read by its tables of options. */
#pragma once

#include "cli/commands.h"
#include "config/request.h"

struct syntax {
    const struct option_def *tables[3]; /* those that are not needed are NULL */
    const char *usage;                  /* what follows the options; NULL if nothing may */
    const char *doc;                    /* a \v parts what comes before the options from the rest */
    bool takes_commands;                /* after the first "--" */
    unsigned formats;                   /* that --help lists, if not all that the option takes */
    enum scope scope;                   /* of `run` and `study` */
};

struct arguments {
    struct option_uses uses;
    struct strings operands; /* the words that are no options */
    struct strings commands; /* the words after the first "--" */
};

/* Each of these exits by itself after --help, or after an option that argp rejects. */

/* Fills the fields of `target` too. */
bool arguments_read(const struct command *command, const struct syntax *syntax, void *target,
                    struct arguments *arguments, struct error *err);

/* For `run` and `study`, whose options have yet to meet those of the experiment file. */
bool invocation_parse(const struct command *command, const struct syntax *syntax,
                      struct invocation *invocation, struct error *err);

/* Reads the experiment file, if there is one. `copy` is as for experiment_read. */
bool invocation_read_file(struct arena *arena, struct invocation *invocation, const char *copy,
                          struct error *err);

#define COMMANDS_USAGE "-- [@DIR] COMMAND [ARG...] ['<' FILE] [-- ...]\n-f FILE"
