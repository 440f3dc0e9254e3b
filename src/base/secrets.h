/*
 * Finds secrets in commands, and masks them: the value of a variable, option or header that is
 * named like one, and the password of a URL.
 */
#pragma once

#include "base/text.h"

#define SECRET_MASK "***"

bool secret_is_named(const char *name);

/* Whether this value of something so named is one. A switch like "off" or "2" is not. */
bool secret_is(const char *name, const char *value);

/* A copy of the words of a command. `found` gains the masked values, unless it is NULL. */
struct strings secrets_mask_words(struct arena *arena, struct strings words, struct strings *found);

/* The same for a shell's command line, or any other text. NULL stays NULL. */
const char *secrets_mask_line(struct arena *arena, const char *line, struct strings *found);

/* Whether the text has a secret, or a word that is named like one. */
bool secrets_mentioned(const char *text);

/* For what a program has printed. It masks the `known` values too. NULL stays NULL. */
const char *secrets_mask_output(struct arena *arena, const char *text, struct strings known);
