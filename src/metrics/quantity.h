/* Finds the whole number, with its sign and unit, of which an expression has matched a part. */
#pragma once

#include "base/text.h"
#include "metrics/value.h"

/* Some bytes of a line. */
struct span {
    const char *start, *end;
};

/* A line that an expression matches, and the first of its groups that took part. */
struct hit {
    const char *line;
    struct span match, group;
};

struct quantity {
    const char *start;                    /* NULL if there is none */
    struct span unit;                     /* its last; empty, and at its end, if it has none */
    const char *end;                      /* after any bracket around that */
    const char *first_doubt, *last_doubt; /* the marks within it that may just as well end it */
};

/* The first in `line` at or after `at`. */
struct quantity quantity_from(const char *line, const char *at);

/* The one that the group lies in. `outline` is that of the expression. */
struct quantity quantity_of_hit(struct hit hit, const char *outline);

/* `unit` is as for value_parse. Gives NULL, or a complaint for the line to follow. */
const char *quantity_read(struct hit hit, const char *outline, const char *unit,
                          struct printed_value *value);

bool starts_numeral(const char *at);

/* After all the digits that may belong to it. */
const char *numeral_end(const char *numeral);

bool is_word_byte(char c);

static inline char *span_text(struct arena *arena, struct span span)
{
    return arena_strndup(arena, span.start, (size_t)(span.end - span.start));
}
