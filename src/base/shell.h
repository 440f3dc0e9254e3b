/* Words as a POSIX shell writes and reads them. */
#pragma once

#include "base/text.h"

/* One word, in quotes if it needs them. */
const char *shell_quoted(struct arena *arena, const char *text);
const char *shell_command(struct arena *arena, struct strings words);

/*
 * Splits at blanks, minding quotes and backslashes. Nothing is expanded. False if a quote is open.
 */
bool shell_split(struct arena *arena, const char *text, struct strings *words);
