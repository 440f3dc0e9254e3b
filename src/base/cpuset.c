#include "base/cpuset.h"

#include <limits.h>

#include "base/quantity.h"
#include "base/ranges.h"
#include "base/text.h"

enum {
    WORD_BITS = sizeof(unsigned long) * CHAR_BIT
};

static size_t position(struct cpuset set, uint32_t cpu)
{
    size_t low = 0;
    size_t high = set.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (set.at[middle] < cpu)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool cpuset_has(struct cpuset set, uint32_t cpu)
{
    const size_t at = position(set, cpu);

    return at < set.count && set.at[at] == cpu;
}

void cpuset_add(struct arena *arena, struct cpuset *set, uint32_t cpu)
{
    if (cpuset_has(*set, cpu))
        return;

    const size_t at = position(*set, cpu);
    set->at = arena_grow(arena, set->at, set->count, sizeof *set->at);
    memmove(set->at + at + 1, set->at + at, (set->count++ - at) * sizeof *set->at);
    set->at[at] = cpu;
}

struct cpuset cpuset_of(struct arena *arena, uint32_t cpu)
{
    struct cpuset set = {0};

    cpuset_add(arena, &set, cpu);
    return set;
}

static size_t common(struct cpuset a, struct cpuset b)
{
    size_t count = 0;

    for (size_t i = 0; i < a.count; i++)
        count += cpuset_has(b, a.at[i]);
    return count;
}

bool cpuset_within(struct cpuset inner, struct cpuset outer)
{
    return common(inner, outer) == inner.count;
}

bool cpuset_overlaps(struct cpuset a, struct cpuset b)
{
    return common(a, b) > 0;
}

struct cpuset cpuset_without(struct arena *arena, struct cpuset set, struct cpuset removed)
{
    struct cpuset rest = {0};

    for (size_t i = 0; i < set.count; i++)
        if (!cpuset_has(removed, set.at[i]))
            cpuset_add(arena, &rest, set.at[i]);
    return rest;
}

void cpuset_merge(struct arena *arena, struct cpuset *set, struct cpuset added)
{
    for (size_t i = 0; i < added.count; i++)
        cpuset_add(arena, set, added.at[i]);
}

static bool parse_cpu(const char *text, uint32_t *cpu)
{
    const bool hex = after_prefix(text, "0x") || after_prefix(text, "0X");
    uint64_t value;

    if (!parse_unsigned(text, hex ? 16 : 10, &value) || value > INT32_MAX)
        return false;
    *cpu = (uint32_t)value;
    return true;
}

bool cpu_range_parse(const char *text, struct cpu_range *range)
{
    SCOPED_ARENA(scratch);
    const struct strings ends = strings_split(&scratch, text, '-');

    return ends.count <= 2 && parse_cpu(ends.at[0], &range->first) &&
           parse_cpu(ends.at[ends.count - 1], &range->last) && range->first <= range->last;
}

struct cpuset cpuset_parse(struct arena *arena, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings items = strings_split(&scratch, text ? text : "", ',');
    struct cpuset set = {0};

    for (size_t i = 0; i < items.count; i++) {
        struct cpu_range range;

        if (!cpu_range_parse(items.at[i], &range))
            return (struct cpuset){0};
        for (uint32_t cpu = range.first; cpu <= range.last; cpu++)
            cpuset_add(arena, &set, cpu);
    }
    return set;
}

const char *cpuset_format(struct arena *arena, struct cpuset set)
{
    return ranges_format(arena, (struct number_list){set.at, set.count});
}

struct cpu_mask cpuset_mask(struct arena *arena, struct cpuset set)
{
    const size_t words = set.count ? set.at[set.count - 1] / WORD_BITS + 1 : 0;
    const struct cpu_mask mask = {NEW_ARRAY(arena, unsigned long, words),
                                  words * sizeof(unsigned long)};

    for (size_t i = 0; i < set.count; i++)
        mask.words[set.at[i] / WORD_BITS] |= 1UL << set.at[i] % WORD_BITS;
    return mask;
}

struct cpuset cpuset_from_mask(struct arena *arena, struct cpu_mask mask)
{
    struct cpuset set = {0};

    for (uint32_t cpu = 0; cpu < mask.bytes * CHAR_BIT; cpu++)
        if (mask.words[cpu / WORD_BITS] >> cpu % WORD_BITS & 1)
            cpuset_add(arena, &set, cpu);
    return set;
}
