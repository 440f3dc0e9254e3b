#include "base/units.h"

#include <math.h>
#include <string.h>

#include "base/digits.h"

const char *format_grouped(struct arena *arena, uint64_t value)
{
    const char *digits = DIGITS(value);
    const size_t length = strlen(digits);
    char *text = NEW_ARRAY(arena, char, length + length / 3 + 1);

    for (size_t from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            text[to++] = ',';
        text[to++] = digits[from];
    }
    return text;
}

const char *format_fixed(struct arena *arena, double value, uint32_t decimals, const char *unit)
{
    uint64_t scale = 1;

    for (uint32_t i = 0; i < decimals; i++)
        scale *= 10;

    const double scaled = value * (double)scale;
    const bool in_range = !signbit(scaled) && scaled < 1e15;
    const uint64_t whole = in_range ? (uint64_t)scaled : 0;
    const double rest = scaled - (double)whole;

    /* Which way a half goes depends on digits that the product has lost. */
    if (!in_range || rest == 0.5)
        return arena_printf(arena, "%.*f%s", (int)decimals, value, unit);

    const uint64_t rounded = whole + (rest > 0.5);
    char text[2 * sizeof(struct digits)];
    char *point = stpcpy(text, DIGITS(rounded / scale));
    if (decimals) {
        /* A leading 1 keeps the fraction's zeros, and gives way to the point. */
        stpcpy(point, DIGITS(scale + rounded % scale));
        *point = '.';
    }
    return arena_concat(arena, text, unit);
}

/* `units` ends with NULL. A value in the first unit is whole unless `fractional`. */
static const char *format_in(struct arena *arena, double value, double step,
                             const char *const *units, bool fractional)
{
    for (; units[1] && value >= step - 0.05; units++, fractional = true)
        value /= step;

    const uint32_t decimals = !fractional || value >= 999.95 ? 0
                              : value >= 99.995              ? 1
                              : value >= 9.9995              ? 2
                                                             : 3;
    return format_fixed(arena, value, decimals, *units);
}

const char *format_duration(struct arena *arena, double ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s", NULL};

    return ns == 0 ? "0 s" : format_in(arena, ns, 1000, units, false);
}

const char *format_bytes(struct arena *arena, double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};

    return format_in(arena, bytes, 1024, units, false);
}

const char *format_brief(struct arena *arena, double value)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", NULL};

    return format_in(arena, value, 1000, units, value < 1000 && value != (double)(int)value);
}
