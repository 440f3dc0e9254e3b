/*
 * A line that would match but for the form of its number, such as "nan fps", must not leave the
 * value to an earlier line. These find such lines.
 */
#pragma once

#include "metrics/expression.h"

/* The line, or a copy of the same length with plain numbers, if either matches; or NULL. */
const char *matching_form(struct arena *arena, const struct expression *expression,
                          const char *line);

/* How a line gives its value. */
struct statement {
    struct span label; /* all that stands before it */
    struct quantity value;
    const char *end; /* of the value and the match */
};

/* For a hit whose value could be read. */
struct statement statement_of(const struct expression *expression, struct hit hit);

/*
 * Whether `later`, which does not match, has the same words before a value of the same kind, and
 * would match with the earlier value. So it is with "took 1m2s" after "took 59s".
 */
bool is_restated(const struct expression *expression, struct statement earlier, const char *later);
