#include "metrics/unit.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/text.h"

/* Whether the first `length` bytes of `text` are one of the words of `list`, in either case. */
static bool is_one_of(const char *text, size_t length, const char *list)
{
    for (const char *word = list; *word; word += strspn(word, " ")) {
        const size_t size = strcspn(word, " ");

        if (size == length && strncasecmp(word, text, length) == 0)
            return true;
        word += size;
    }
    return false;
}

/* A time may be that of something, as in ns/op. */
static bool parse_time(const char *text, struct unit *unit)
{
    static const struct {
        const char *names;
        double ns;
    } times[] = {
        {"ps psec psecs picosecond picoseconds", 1e-3},
        {"ns nsec nsecs nanos nanosecond nanoseconds", 1},
        {"us \u00b5s \u03bcs usec usecs \u00b5sec \u03bcsec micros microsecond microseconds", 1e3},
        {"ms msec msecs millis millisecond milliseconds", 1e6},
        {"s sec secs second seconds", 1e9},
        {"min mins minute minutes", 60e9},
        {"h hr hrs hour hours", 3600e9},
        {"d day days", 86400e9},
    };
    const size_t length = strcspn(text, "/");

    /* MS/s are megasamples, H/s hashes, and min/max is a label. */
    if ((length <= 2 && (isupper((unsigned char)*text) || same(text + length, "/s"))) ||
        after_prefix(text, "min/"))
        return false;
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        if (is_one_of(text, length, times[i].names)) {
            *unit = (struct unit){DIMENSION_TIME, times[i].ns, false};
            return true;
        }
    }
    return false;
}

/* What follows a prefix. */
static bool parse_base(const char *text, struct unit *unit)
{
    const size_t length = strcspn(text, "/");

    unit->per_second = text[length] || same(text, "Bps") || same(text, "bps");
    if ((*text == 'B' && length == 1) || same(text, "Bps") || is_one_of(text, length, "byte bytes"))
        unit->dimension = DIMENSION_BYTES;
    else if (is_one_of(text, length, "b bps bit bits"))
        unit->dimension = DIMENSION_BITS;
    else if (is_one_of(text, length,
                       "op ops iops req reqs rps qps tps pps flop flops hz h hash hashes elem "
                       "elems msg msgs pkt pkts px"))
        unit->dimension = DIMENSION_EVENTS;
    else if (length)
        return false;
    return !text[length] || is_one_of(text + length, strlen(text + length), "/s /sec /second");
}

bool unit_parse(const char *text, struct unit *unit)
{
    static const char prefixes[] = "KMGTP";
    static const char *const powers[] = {"thousand", "million", "billion"};

    *unit = (struct unit){DIMENSION_NONE, 1, false};
    if (!text || !*text)
        return false;
    if (parse_time(text, unit) || parse_base(text, unit))
        return true;
    for (size_t i = 0; i < COUNT_OF(powers); i++) {
        if (strcasecmp(text, powers[i]) == 0) {
            unit->factor = pow(1000, (double)i + 1);
            return true;
        }
    }

    /* An m alone could be milli, mega or minutes. Before a size it is mega. */
    const char *prefix = strchr(prefixes, toupper((unsigned char)*text));
    const bool binary = text[1] == 'i' && parse_base(text + 2, unit);
    if (!prefix || !(binary || parse_base(text + 1, unit)))
        return false;
    unit->factor = pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return isupper((unsigned char)*text) || *text == 'k' || unit->dimension == DIMENSION_BYTES ||
           unit->dimension == DIMENSION_BITS;
}

bool unit_may_have_scale(const char *text)
{
    const char *slash = strchr(text, '/');
    struct unit per;

    return slash && (strchr("kKMGT", *text) || (parse_time(slash + 1, &per) && per.factor != 1e9));
}

double unit_of_duration(const char *text)
{
    struct unit unit;

    return parse_time(same(text, "m") ? "min" : text, &unit) ? unit.factor : 0;
}

bool unit_is_time(const char *text)
{
    struct unit unit;

    return unit_parse(text, &unit) && unit.dimension == DIMENSION_TIME;
}
