/* The command line of `run` and `study`. */
#pragma once

#include "cli/commands.h"
#include "config/request.h"

/* Reads the experiment file too. Exits by itself after --help, or an option that argp rejects. */
bool arguments_parse(const struct command *command, enum scope scope, const char *doc,
                     struct invocation *invocation, struct error *err);
