#include "base/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"

struct unit {
    const char *suffix;
    uint64_t factor;
};

struct kind {
    const char *name, *examples;
    const struct unit *units; /* ends with a NULL suffix */
    uint64_t most;
    bool whole; /* refuse a fraction of the smallest unit, in place of rounding it up */
};

/* digits × 10^exponent, exactly: binary floating point cannot hold 1.1 or 2^63 - 1. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool overflow;
};

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* Returns what follows the number, or NULL if there is none. */
static const char *read_decimal(const char *text, struct decimal *number)
{
    bool fraction = false;

    if (!is_digit(text[0]) && !(text[0] == '.' && is_digit(text[1])))
        return NULL;
    for (; is_digit(*text) || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        number->overflow |= __builtin_mul_overflow(number->digits, 10, &number->digits);
        number->overflow |= __builtin_add_overflow(number->digits, *text - '0', &number->digits);
        number->exponent -= fraction;
    }
    if ((*text == 'e' || *text == 'E') &&
        is_digit(text[text[1] == '-' || text[1] == '+' ? 2 : 1])) {
        char *end;
        const long exponent = strtol(text + 1, &end, 10);

        if (exponent < -99 || exponent > 99)
            number->overflow = true;
        else
            number->exponent += exponent;
        text = end;
    }
    return text;
}

static bool parse(const char *text, const struct kind *kind, uint64_t *value, struct error *err)
{
    struct decimal number = {0};
    const char *suffix = read_decimal(text, &number);
    const struct unit *unit = kind->units;

    if (suffix && suffix[0] == ',' && is_digit(suffix[1]))
        return FAIL(err, STATUS_USAGE,
                    "'%s' has a comma. Write a decimal point, and no thousands separators: %s",
                    text, kind->examples);
    while (suffix && unit->suffix && !same(unit->suffix, suffix + (suffix[0] == ' ' && suffix[1])))
        unit++;
    if (!suffix || !unit->suffix)
        return FAIL(err, STATUS_USAGE, "'%s' is not %s. Write one like %s", text, kind->name,
                    kind->examples);

    uint64_t factor = unit->factor;
    bool inexact = false;
    for (; number.exponent < 0 && factor % 10 == 0; number.exponent++)
        factor /= 10;
    number.overflow |= __builtin_mul_overflow(number.digits, factor, value);
    for (; number.exponent > 0; number.exponent--)
        number.overflow |= __builtin_mul_overflow(*value, 10, value);
    for (; number.exponent < 0; number.exponent++) {
        inexact |= *value % 10 != 0;
        *value /= 10;
    }
    if (number.overflow || *value > kind->most)
        return FAIL(err, STATUS_USAGE, "'%s' is out of range for %s. Write one like %s", text,
                    kind->name, kind->examples);
    if (inexact && kind->whole)
        return FAIL(err, STATUS_USAGE, "'%s' is not a whole number. Write one like %s", text,
                    kind->examples);
    *value += inexact;
    return true;
}

bool parse_duration(const char *text, int64_t *ns, struct error *err)
{
    static const struct unit units[] = {
        {"", SECOND},         {"ns", 1},     {"us", MICROSECOND}, {"µs", MICROSECOND},
        {"ms", MILLISECOND},  {"s", SECOND}, {"m", 60 * SECOND},  {"min", 60 * SECOND},
        {"h", 3600 * SECOND}, {NULL, 0},
    };
    /* The bound leaves room to add several durations to the clock. */
    static const struct kind kind = {"a duration", "500ms, 1.5s, 2m or 1h", units, INT64_MAX / 8,
                                     false};
    uint64_t value;

    if (!parse(text, &kind, &value, err))
        return false;
    *ns = (int64_t)value;
    return true;
}

bool parse_count(const char *text, uint64_t *count, struct error *err)
{
    static const struct unit units[] = {
        {"", 1},           {"k", 1000},          {"K", 1000}, {"M", 1000000},
        {"G", 1000000000}, {"T", 1000000000000}, {NULL, 0},
    };
    static const struct kind kind = {"a count", "20, 5e9 or 5G", units, INT64_MAX, true};

    return parse(text, &kind, count, err);
}

bool parse_size(const char *text, uint64_t *bytes, struct error *err)
{
    enum {
        KIB = 1 << 10,
        MIB = 1 << 20,
        GIB = 1 << 30
    };
    static const struct unit units[] = {
        {"", 1},     {"B", 1},     {"k", KIB}, {"K", KIB},  {"KB", KIB},  {"KiB", KIB}, {"M", MIB},
        {"MB", MIB}, {"MiB", MIB}, {"G", GIB}, {"GB", GIB}, {"GiB", GIB}, {NULL, 0},
    };
    static const struct kind kind = {"a size", "256K or 8MiB", units, INT64_MAX, false};

    return parse(text, &kind, bytes, err);
}

bool parse_percent(const char *text, double *share, struct error *err)
{
    enum {
        PARTS = 1000000
    };
    static const struct unit units[] = {{"", PARTS}, {"%", PARTS}, {NULL, 0}};
    static const struct kind kind = {"a percentage", "2% or 50%", units, 100 * (uint64_t)PARTS,
                                     false};
    uint64_t value;

    if (!parse(text, &kind, &value, err))
        return false;
    *share = (double)value / (100.0 * PARTS);
    return true;
}

bool parse_unsigned(const char *text, int base, uint64_t *value)
{
    char *end;

    /* strtoull would skip blanks and take a sign. */
    if (!isxdigit((unsigned char)*text))
        return false;
    errno = 0;
    *value = strtoull(text, &end, base);
    return errno == 0 && !*end;
}

bool parse_choice(const char *text, struct strings known, size_t *position, struct error *err)
{
    SCOPED_ARENA(scratch);

    *position = strings_find_any_case(known, text);
    return *position < known.count ||
           FAIL(err, STATUS_USAGE, "there is no '%s'.%s Give one of: %s", text,
                strings_suggest(&scratch, known, text), strings_join(&scratch, known, ", "));
}
