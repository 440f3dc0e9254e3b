#include "metrics/value.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "metrics/unit.h"

static size_t length_of_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (after_prefix(text, starts[i]))
            return strlen(starts[i]);
    return 0;
}

size_t sign_length(const char *text)
{
    static const char *const signs[] = {"+", "-", "\u2212"};

    return length_of_any(text, signs, COUNT_OF(signs));
}

size_t exponent_length(const char *text)
{
    /* Those with a D are Fortran's. */
    static const char *const starts[] = {"e+", "e-", "E+", "E-", "D+", "D-", "e", "E"};
    const size_t start = length_of_any(text, starts, COUNT_OF(starts));

    return start && digits_length(text + start) ? start + digits_length(text + start) : 0;
}

size_t unit_word_length(const char *text)
{
    static const char *const micros[] = {"\u00b5", "\u03bc"};
    size_t length = length_of_any(text, micros, COUNT_OF(micros));

    while (isalpha((unsigned char)text[length]) ||
           (text[length] == '/' && isalpha((unsigned char)text[length + 1])))
        length++;
    return length;
}

size_t blanks_length(const char *text)
{
    static const char *const blanks[] = {" ", "\t", "\u00a0", "\u2009", "\u202f"};
    size_t length = 0;

    for (size_t one; (one = length_of_any(text + length, blanks, COUNT_OF(blanks)));)
        length += one;
    return length;
}

size_t duration_gap_length(const char *text)
{
    static const char *const gaps[] = {" and ", ", ", " "};

    return length_of_any(text, gaps, COUNT_OF(gaps));
}

size_t thousands_mark_length(const char *text)
{
    static const char *const marks[] = {"_", "'", "\u2019", "\u00a0", "\u2009", "\u202f"};
    const size_t length = length_of_any(text, marks, COUNT_OF(marks));

    return digits_length(text + length) == 3 ? length : 0;
}

static size_t separator_length(const char *text)
{
    return (*text == ',' || *text == ' ') && digits_length(text + 1) == 3
               ? 1
               : thousands_mark_length(text);
}

/* Moves `text` past a number without a sign or a unit. */
static bool parse_numeral(const char **text, struct printed_value *value)
{
    SCOPED_ARENA(scratch);
    char *plain = NEW_ARRAY(&scratch, char, strlen(*text) + 1);
    char *end = plain;
    const char *at = *text;
    size_t commas = 0, decimals = 0;

    for (size_t digits; (digits = digits_length(at)); at += separator_length(at)) {
        end = mempcpy(end, at, digits);
        at += digits;
        commas += *at == ',';
    }
    /* One comma alone could be a decimal one. */
    if (commas == 1 && *at != '.')
        return false;
    if (*at == '.') {
        decimals = digits_length(at + 1);
        end = mempcpy(end, at, 1 + decimals);
        at += 1 + decimals;
    }

    const size_t exponent = exponent_length(at);
    if (exponent)
        memcpy(stpcpy(end, "e"), at + 1, exponent - 1);
    *text = at + exponent;
    value->number = strtod(plain, NULL);
    value->resolution = pow(10, (exponent ? strtod(end + 1, NULL) : 0) - (double)decimals);
    return digits_length(plain) || decimals;
}

static void scale(struct printed_value *value, double factor)
{
    value->number *= factor;
    value->resolution *= factor;
}

bool values_have_same_unit(const struct printed_value *a, const struct printed_value *b)
{
    return a->is_time == b->is_time && same(a->unit, b->unit);
}

bool value_convert(struct printed_value *value, const char *own, const char *unit)
{
    struct unit printed, wanted;
    const bool is_named = unit && *unit;
    const bool is_known = unit_parse(unit, &wanted);

    value->is_time = is_known && wanted.dimension == DIMENSION_TIME;
    if (!*own || same(own, "%") || (is_named && same(own, unit))) {
        scale(value, value->is_time ? wanted.factor : 1);
        return true;
    }
    /* Only where a time is expected is m a minute. */
    if (!unit_parse(value->is_time && same(own, "m") ? "min" : own, &printed)) {
        snprintf(value->unit, sizeof value->unit, "%s", own);
        return !is_named && unit_may_have_scale(own) && !own[unit_word_length(own)];
    }
    scale(value, printed.factor);
    if (printed.dimension == DIMENSION_TIME)
        return value->is_time = value->is_time || !is_named;
    /* A unit that is not known may have a prefix of its own, as megabytes/s has. */
    if (!is_known)
        return !is_named || printed.factor == 1 ||
               (printed.dimension != DIMENSION_BYTES && printed.dimension != DIMENSION_BITS &&
                !unit_may_have_scale(unit));
    if (value->is_time) {
        scale(value, wanted.factor);
        return printed.dimension == DIMENSION_NONE && !printed.per_second;
    }
    scale(value, 1 / wanted.factor);
    /* With MB as the unit, 5M is clear, and 5k is not. */
    if (printed.dimension == DIMENSION_NONE)
        return wanted.factor == 1 || wanted.factor == printed.factor;
    return wanted.dimension == printed.dimension || wanted.dimension == DIMENSION_NONE;
}

/* 1h2m3.5s, or 2 min 5 s. */
static bool parse_time_in_parts(const char *text, struct printed_value *value)
{
    SCOPED_ARENA(scratch);
    double sum = 0, larger = INFINITY;
    size_t parts = 0;

    for (; *text; parts++) {
        if (!parse_numeral(&text, value))
            return false;
        text += blanks_length(text);

        const char *word = arena_strndup(&scratch, text, unit_word_length(text));
        const double unit_ns = unit_of_duration(word);
        if (unit_ns == 0 || unit_ns >= larger)
            return false;
        larger = unit_ns;
        text += strlen(word);
        text += duration_gap_length(text);
        scale(value, unit_ns);
        value->number = sum += value->number;
    }
    return value->is_time = parts > 1;
}

/* `suffix` is all that follows a number. Its unit may be in brackets. */
static const char *unit_in(struct arena *arena, const char *suffix)
{
    const char *start = suffix + blanks_length(suffix);
    const bool has_brackets =
        (*start == '(' && has_suffix(start, ")")) || (*start == '[' && has_suffix(start, "]"));

    return has_brackets ? arena_strndup(arena, start + 1, strlen(start) - 2) : start;
}

bool value_parse(const char *text, const char *unit, struct printed_value *value)
{
    SCOPED_ARENA(scratch);
    char *trimmed = arena_strdup(&scratch, text + blanks_length(text));

    *value = (struct printed_value){0};
    for (size_t length = strlen(trimmed); length && isspace((unsigned char)trimmed[length - 1]);)
        trimmed[--length] = '\0';

    const char *rest = trimmed + sign_length(trimmed);
    const bool is_negative = rest > trimmed && *trimmed != '+';
    const bool may_be_time = !unit || !*unit || unit_is_time(unit);
    if (!(may_be_time && parse_time_in_parts(rest, value)) &&
        !(parse_numeral(&rest, value) && value_convert(value, unit_in(&scratch, rest), unit)))
        return false;
    if (is_negative)
        value->number = -value->number;
    return isfinite(value->number) && isfinite(value->resolution);
}
