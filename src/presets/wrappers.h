/* What may stand between the start of a command and the program that it runs in the end. */
#pragma once

#include "base/text.h"

/* A program that runs the rest of its arguments as a command, after so many words of its own. */
struct wrapper {
    const char *name;
    size_t operands;
};

/* Here and below, a word may be a path. NULL if it names none. */
const struct wrapper *wrapper_named(const char *word);

bool is_container_runtime(const char *word);
bool is_shell(const char *word);

/* An option, a setting, a number such as a time or a list of CPUs, or perhaps an option's value. */
bool may_belong_to_wrapper(struct strings words, size_t i);

/* Whether it follows an option that takes a name, which could be that of a program. */
bool is_name_after_option(struct strings words, size_t i);

/* As in `sh -ec LINE`; or NULL. */
const char *line_of_shell(struct strings words);

/*
 * The end of a shell's simple command: an operator that is not in quotes or a redirection. It says
 * if standard output goes to a file.
 */
const char *command_end(const char *at, bool *is_redirected);
