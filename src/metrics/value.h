/* A number as programs print it: 1.2ms, 35.1k, 1,234,567.8, 1m30s. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct printed_value {
    double number;
    double resolution; /* what its last digit is worth */
    bool is_time;      /* then both are in nanoseconds */
    char unit[32];     /* an unknown one that it was printed with, if that may have a scale */
};

bool values_have_same_unit(const struct printed_value *a, const struct printed_value *b);

/*
 * Gives any other value than a time in `unit`, which is also that of a bare number, and may be
 * NULL. False if the text is no number, is ambiguous, or has a unit that does not fit.
 */
bool value_parse(const char *text, const char *unit, struct printed_value *value);

/* The same for a number that has been read, and had the unit `own`. */
bool value_convert(struct printed_value *value, const char *own, const char *unit);

/* These give the bytes that such a thing takes at `text`, or 0 if there is none. */
size_t sign_length(const char *text);
size_t exponent_length(const char *text);
size_t unit_word_length(const char *text);
size_t blanks_length(const char *text);

/* What may stand between the parts of a duration: blanks, a comma, "and". */
size_t duration_gap_length(const char *text);

/* A mark that can only part thousands, with three digits after it: not a comma or a plain space. */
size_t thousands_mark_length(const char *text);

static inline size_t digits_length(const char *text)
{
    size_t length = 0;

    while (text[length] >= '0' && text[length] <= '9')
        length++;
    return length;
}
