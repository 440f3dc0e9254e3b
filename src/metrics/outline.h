/*
 * What can be told from the text of an expression. Its outline is that text with one byte for each
 * list or escape: a tab if it matches blanks, a dot if nearly anything, and otherwise a bracket.
 */
#pragma once

#include "base/text.h"

/* `pattern` is valid. */
const char *outline_of(struct arena *arena, const char *pattern);

/* The longest text that every match must contain. Looking for that is far quicker. */
const char *outline_required_text(struct arena *arena, const char *outline);

bool outline_has_wildcard(const char *outline);

/* As in "([0-9.]+) ms". Such an expression finds no other unit. */
bool outline_names_unit(const char *outline, const char *unit);

/* Whether the mark, or a list that may have it, stands next to a group. */
bool outline_has_before_group(const char *outline, char mark);
bool outline_has_after_group(const char *outline, char mark);
