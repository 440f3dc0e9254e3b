/*
 * Finding things in the lines of a tool's report. Each pattern is a POSIX extended expression that
 * begins with ^ or a plain word, so that a search takes one pass.
 */
#pragma once

#include "base/text.h"

/* Those that are not empty or very long, with a space for each tab. */
void lines_add(struct arena *arena, struct strings *lines, const char *text);

/* Of the last line that matches: its last group, or all of it if there is none. Or NULL. */
const char *lines_find(struct arena *arena, struct strings lines, const char *pattern);
bool lines_have(struct strings lines, const char *pattern);

/* Each gives all the lines if none matches. */
struct strings lines_from_last(struct strings lines, const char *pattern);
struct strings lines_before_first(struct strings lines, const char *pattern);

/* Those after the last line that matches; none if there is no such line. */
struct strings lines_after_last(struct strings lines, const char *pattern);

static inline struct strings strings_after(struct strings list, size_t count)
{
    return count < list.count ? (struct strings){list.at + count, list.count - count}
                              : (struct strings){0};
}

/* `text` may be NULL. */
struct strings words_of(struct arena *arena, const char *text, const char *separators);

/* The value that stands under a heading; or NULL. */
const char *word_under(struct strings headings, struct strings values, const char *heading);

/* NaN if `text` is NULL or no number. */
double number_in(const char *text);
