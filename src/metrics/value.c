#include "metrics/value.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

/* 0 unless it is a unit of time. */
static double nanoseconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},        {"nsec", 1},      {"us", 1e3},   {"usec", 1e3}, {"\u00b5s", 1e3},
                 {"\u03bcs", 1e3}, {"ms", 1e6},      {"msec", 1e6}, {"s", 1e9},    {"sec", 1e9},
                 {"secs", 1e9},    {"seconds", 1e9}, {"min", 60e9}, {"h", 3600e9}};

    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        if (same(unit, units[i].name))
            return units[i].ns;
    return 0;
}

bool unit_is_time(const char *unit)
{
    return nanoseconds_in(unit) > 0;
}

/* k, MB, GiB/s; or nothing. 0 if it is something else. */
static double multiplier_of(const char *suffix)
{
    static const char letters[] = "KMGT";
    const char *letter = *suffix ? strchr(letters, *suffix == 'k' ? 'K' : *suffix) : NULL;
    const bool binary = letter && suffix[1] == 'i';

    suffix += (letter != NULL) + binary;
    suffix += *suffix == 'B';
    if (*suffix && !same(suffix, "/s") && !same(suffix, "%"))
        return 0;
    return letter ? pow(binary ? 1024 : 1000, (double)(letter - letters + 1)) : 1;
}

/* One comma alone could be a decimal one. NULL unless they surely part thousands. */
static const char *without_commas(struct arena *arena, const char *text)
{
    const struct strings parts = strings_split(arena, text, ',');

    for (size_t i = 1; i < parts.count; i++)
        if (strspn(parts.at[i], "0123456789") != 3 || strchr(parts.at[i - 1], '.'))
            return NULL;
    return parts.count == 2 && parts.at[1][3] != '.' ? NULL : strings_join(arena, parts, "");
}

bool value_parse(const char *text, const char *unit, struct printed_value *value)
{
    SCOPED_ARENA(scratch);
    const char *plain = without_commas(&scratch, text);
    char *end = NULL;
    const double number = plain ? strtod(plain, &end) : NAN;

    if (!isfinite(number) || end == plain || strpbrk(plain, "xX"))
        return false;
    end += strspn(end, " \t");
    for (size_t length = strlen(end); length && isspace((unsigned char)end[length - 1]);)
        end[--length] = '\0';

    /* Only where a time is expected is m a minute. Elsewhere it could be milli or mega. */
    const double ns = nanoseconds_in(same(end, "m") && unit_is_time(unit) ? "min" : end);
    const double factor = ns > 0 ? ns : multiplier_of(end) * fmax(nanoseconds_in(unit), 1);
    *value = (struct printed_value){number * factor, ns > 0 || unit_is_time(unit)};
    return factor > 0 && isfinite(value->number);
}
