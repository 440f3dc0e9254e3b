/* Runs another program for its answer. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

/* Starts it in the same way, and does not wait. Gives an errno, or 0. */
int helper_start(pid_t *pid, struct strings argv, struct strings environment, int output,
                 int errors);

/*
 * Finds `argv` on the PATH, and waits for it. Gives its standard output; or NULL, with what it said
 * on standard error as the message. It gets no input, and the terminal's keys do not reach it. Once
 * `impatient` is true, it has a few seconds more; and with NULL, just those.
 */
const char *helper_ask(struct arena *arena, struct strings argv, struct strings environment,
                       bool (*impatient)(void), struct error *err);
