/* A user's regular expression, tried on one line at a time. It matches UTF-8 characters. */
#pragma once

#include <regex.h>

#include "base/text.h"
#include "metrics/quantity.h"

/* To find where a match begins can take time that grows with the square of a line's length. */
#define MOST_LINE_BYTES ((size_t)16 * 1024)

struct expression {
    regex_t regex;
    regex_t anywhere;     /* only says whether a line matches, but in one pass */
    const char *required; /* a text that each match has, or "" */
    const char *outline;
};

/* The plan has checked `pattern`. */
void expression_compile(struct arena *arena, const char *pattern, struct expression *expression);
void expression_free(struct expression *expression);

bool expression_matches(const struct expression *expression, const char *line);

/* For a line that matches, and is no longer than MOST_LINE_BYTES. */
struct hit expression_locate(const struct expression *expression, const char *line);
