/* Runs another program for its answer. */
#pragma once

#include "base/text.h"

/*
 * Finds `argv` on the PATH, and waits for it. Gives its standard output; or NULL, with what it said
 * on standard error as the message. It gets no input, and the terminal's keys do not reach it. Once
 * `impatient` is true, it has a few seconds more.
 */
const char *helper_ask(struct arena *arena, struct strings argv, struct strings environment,
                       bool (*impatient)(void), struct error *err);
