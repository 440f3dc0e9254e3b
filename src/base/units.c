#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *format_grouped(struct arena *arena, uint64_t value)
{
    const char *digits = arena_printf(arena, "%" PRIu64, value);
    const size_t length = strlen(digits);
    char *text = NEW_ARRAY(arena, char, length + length / 3 + 1);

    for (size_t from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            text[to++] = ',';
        text[to++] = digits[from];
    }
    return text;
}

/* `units` ends with NULL. A value in the first unit is whole unless `fractional`. */
static const char *format_in(struct arena *arena, double value, double step,
                             const char *const *units, bool fractional)
{
    for (; units[1] && value >= step - 0.05; units++, fractional = true)
        value /= step;

    const int decimals = !fractional || value >= 999.95 ? 0
                         : value >= 99.995              ? 1
                         : value >= 9.9995              ? 2
                                                        : 3;
    return arena_printf(arena, "%.*f%s", decimals, value, *units);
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

const char *format_time_span(struct arena *arena, double seconds)
{
    return seconds < 100    ? arena_printf(arena, "%.0f s", ceil(seconds))
           : seconds < 6000 ? arena_printf(arena, "%.0f min", seconds / 60)
                            : arena_printf(arena, "%.1f h", seconds / 3600);
}
