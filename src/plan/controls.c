#include "plan/controls.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/quantity.h"

const char *sched_class_name(enum sched_class sched)
{
    static const char *const names[] = {"", "other", "batch", "idle", "fifo", "rr"};

    return names[sched];
}

static bool whole_between(const char *text, int64_t low, int64_t high, int64_t *value)
{
    char *end;

    *value = strtoll(text, &end, 10);
    return end != text && !*end && *value >= low && *value <= high;
}

/* "NAME:N", in any case. */
static bool numbered(const char *text, const char *name, int64_t low, int64_t high,
                     uint32_t *number)
{
    const size_t length = strlen(name);
    int64_t value;

    if (strncasecmp(text, name, length) != 0 || text[length] != ':' ||
        !whole_between(text + length + 1, low, high, &value))
        return false;
    *number = (uint32_t)value;
    return true;
}

/* The sign is required, since 25 and 0.25 would each have two readings. */
static bool percentage(const char *text, double low, double high, double *share)
{
    char *end;

    *share = strtod(text, &end) / 100;
    return same(end + strspn(end, " "), "%") && *share >= low && *share <= high;
}

static bool set_nice(struct controls *c, const char *text)
{
    int64_t value;

    c->scheduling.has_nice = whole_between(text, -20, 19, &value);
    c->scheduling.nice = (int32_t)value;
    return c->scheduling.has_nice;
}

/* The highest priority is left for the supervisor. */
static bool set_sched(struct controls *c, const char *text)
{
    c->scheduling.priority = 0;
    for (enum sched_class sched = CLASS_OTHER; sched <= CLASS_RR; sched++) {
        c->scheduling.sched = sched;
        if (sched < CLASS_FIFO
                ? strcasecmp(text, sched_class_name(sched)) == 0
                : numbered(text, sched_class_name(sched), 1, 98, &c->scheduling.priority))
            return true;
    }
    return false;
}

static bool set_ionice(struct controls *c, const char *text)
{
    c->scheduling.io = strcasecmp(text, "idle") == 0 ? IO_IDLE : IO_BEST_EFFORT;
    c->scheduling.io_level = 0;
    return c->scheduling.io == IO_IDLE ||
           numbered(text, "best-effort", 0, 7, &c->scheduling.io_level);
}

static bool set_cpu_weight(struct controls *c, const char *text)
{
    return parse_unsigned(text, 10, &c->limits.cpu_weight) && c->limits.cpu_weight >= 1 &&
           c->limits.cpu_weight <= 10000;
}

static bool set_cpu_max(struct controls *c, const char *text)
{
    return percentage(text, 0.01, 10000, &c->limits.cpu_max);
}

static bool amount_of_memory(const char *text, uint64_t *bytes)
{
    return parse_size(text, bytes, &(struct error){0}) && *bytes >= 64 * UINT64_C(1024);
}

static bool set_memory_max(struct controls *c, const char *text)
{
    return amount_of_memory(text, &c->limits.memory_max);
}

static bool set_memory_high(struct controls *c, const char *text)
{
    return amount_of_memory(text, &c->limits.memory_high);
}

/* In bytes a second; 0 unless it is a rate of at least `least`. "Mb/s" would be bits. */
static double rate_of(const char *text, double least)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"kB/s", 1e3},      {"KB/s", 1e3},      {"MB/s", 1e6},     {"GB/s", 1e9},
                 {"KiB/s", 1 << 10}, {"MiB/s", 1 << 20}, {"GiB/s", 1 << 30}};
    char *end;
    const double number = strtod(text, &end);
    double rate = 0;

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (same(end + strspn(end, " "), units[i].name))
            rate = number * units[i].bytes;
    return rate >= least && rate < 1e15 ? rate : 0;
}

static bool set_io_max(struct controls *c, const char *text)
{
    c->limits.io_max = (uint64_t)round(rate_of(text, 1e4));
    return c->limits.io_max > 0;
}

static bool set_cache_ways(struct controls *c, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings ranges = strings_split(&scratch, text, ',');

    c->partition.ways = 0;
    for (size_t i = 0; i < ranges.count; i++) {
        const struct strings ends = strings_split(&scratch, ranges.at[i], '-');
        int64_t first, last;

        if (ends.count > 2 || !whole_between(ends.at[0], 0, 63, &first) ||
            !whole_between(ends.at[ends.count - 1], first, 63, &last))
            return false;
        while (first <= last)
            c->partition.ways |= UINT64_C(1) << first++;
    }
    return true;
}

static bool set_memory_bandwidth(struct controls *c, const char *text)
{
    c->partition.bandwidth_share = 0;
    c->partition.bandwidth_bytes = rate_of(text, 1e6);
    return c->partition.bandwidth_bytes > 0 ||
           percentage(text, 0.01, 1, &c->partition.bandwidth_share);
}

bool controls_set(struct controls *controls, const char *key, const char *value, struct error *err)
{
    static const struct {
        const char *key;
        bool (*set)(struct controls *controls, const char *text);
        const char *form;
    } all[] = {
        {"nice", set_nice, "a whole number from -20 to 19"},
        {"sched", set_sched, "other, batch, idle, fifo:N or rr:N, with N from 1 to 98"},
        {"ionice", set_ionice, "idle, or best-effort:N with N from 0 to 7"},
        {"cpu_weight", set_cpu_weight, "a whole number from 1 to 10000; 100 is the usual weight"},
        {"cpu_max", set_cpu_max, "a share of one CPU, like 25% or 200%, and at least 1%"},
        {"memory_max", set_memory_max, "a size like 512M, and at least 64K"},
        {"memory_high", set_memory_high, "a size like 512M, and at least 64K"},
        {"io_max", set_io_max, "a rate like 50MB/s or 1GiB/s, and at least 10kB/s"},
        {"cache_ways", set_cache_ways, "a list of ways, like 0-3"},
        {"memory_bandwidth", set_memory_bandwidth, "a share like 20%, or a rate like 4GB/s"},
    };

    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (same(all[i].key, key) && !all[i].set(controls, value))
            return FAIL(err, STATUS_USAGE, "'%s' is '%s'. Give %s", key, value, all[i].form);
    return true;
}
