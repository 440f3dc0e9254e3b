#include "record/derived.h"

#include <linux/perf_event.h>
#include <math.h>

#include "base/text.h"

#define SW(id)                                 \
    {                                          \
        PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id \
    }
#define HW(id)                                 \
    {                                          \
        PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id \
    }
#define READS(cache)                                    \
    {                                                   \
        PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache \
    }
#define MISSES(cache)                                                                           \
    {                                                                                           \
        PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16 \
    }
#define WALL_TIME        \
    {                    \
        PERF_TYPE_MAX, 0 \
    }

/* clang-format off */
static const struct derivation derivations[] = {
    {"cpu_use", "CPU use", SW(TASK_CLOCK), WALL_TIME, 1, .is_share = true, .higher_is_better = true},
    {"switch_rate", "switches per second", SW(CONTEXT_SWITCHES), WALL_TIME, .factor = 1e9},
    {"ghz", "GHz", HW(CPU_CYCLES), SW(TASK_CLOCK), 1, .higher_is_better = true},
    {"ipc", "IPC", HW(INSTRUCTIONS), HW(CPU_CYCLES), 1, .higher_is_better = true},
    {"branch_miss_ratio", "branch miss rate", HW(BRANCH_MISSES), HW(BRANCH_INSTRUCTIONS), 1, .is_share = true},
    {"branch_mpki", "branch misses/1k instr", HW(BRANCH_MISSES), HW(INSTRUCTIONS), .factor = 1000},
    {"cache_miss_ratio", "cache miss rate", HW(CACHE_MISSES), HW(CACHE_REFERENCES), 1, .is_share = true},
    {"cache_mpki", "cache misses/1k instr", HW(CACHE_MISSES), HW(INSTRUCTIONS), .factor = 1000},
    {"l1d_miss_ratio", "L1d miss rate", MISSES(L1D), READS(L1D), 1, .is_share = true},
    {"l1d_mpki", "L1d misses/1k instr", MISSES(L1D), HW(INSTRUCTIONS), .factor = 1000},
    {"l1i_mpki", "L1i misses/1k instr", MISSES(L1I), HW(INSTRUCTIONS), .factor = 1000},
    {"llc_miss_ratio", "LLC miss rate", MISSES(LL), READS(LL), 1, .is_share = true},
    {"llc_mpki", "LLC misses/1k instr", MISSES(LL), HW(INSTRUCTIONS), .factor = 1000},
    {"dtlb_miss_ratio", "dTLB miss rate", MISSES(DTLB), READS(DTLB), 1, .is_share = true},
    {"dtlb_mpki", "dTLB misses/1k instr", MISSES(DTLB), HW(INSTRUCTIONS), .factor = 1000},
    {"itlb_mpki", "iTLB misses/1k instr", MISSES(ITLB), HW(INSTRUCTIONS), .factor = 1000},
};
/* clang-format on */

const struct derivation *derivation_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(derivations); i++)
        if (same(derivations[i].name, name))
            return &derivations[i];
    return NULL;
}

/* A partial count would make a wrong ratio. The top half of `config` may name a kind of core. */
static bool serves_as(const struct count *count, struct operand operand)
{
    return count_has_value(count) && !count->reason && count->type == operand.type &&
           (uint32_t)count->config == operand.config;
}

/* It weighs as much as its divisor, so that a mean over runs is one sum over the other. */
static struct measure quotient(const struct derivation *rule, const struct count *above,
                               const struct count *below)
{
    const bool is_scaled = above->status == COUNT_SCALED || below->status == COUNT_SCALED;

    return (struct measure){
        .name = rule->name,
        .unit = "",
        .kind = MEASURE_DERIVED,
        .value = rule->factor * (double)above->value / (double)below->value,
        .running = fmin(measure_of_count(above).running, measure_of_count(below).running),
        .status = is_scaled ? COUNT_SCALED : COUNT_COUNTED,
        .higher_is_better = rule->higher_is_better,
        .weight = (double)below->value,
        .modes = above->modes,
    };
}

/* The first count that can be the divisor of `above`, or NULL. */
static const struct count *divisor_for(const struct derivation *rule, const struct count *above,
                                       struct counts counts)
{
    for (const struct count *below = counts.at; below < counts.at + counts.count; below++)
        if (serves_as(below, rule->below) && below->value && same(above->modes, below->modes))
            return below;
    return NULL;
}

struct measures measures_derived(struct arena *arena, struct counts counts, int64_t wall_ns)
{
    struct count wall = {
        .type = PERF_TYPE_MAX, .modes = "uk", .value = wall_ns > 0 ? (uint64_t)wall_ns : 0};
    struct measures derived = {0};

    for (size_t d = 0; d < COUNT_OF(derivations); d++) {
        const struct derivation *rule = &derivations[d];
        const struct counts divisors =
            rule->below.type == wall.type ? (struct counts){&wall, 1} : counts;

        for (const struct count *above = counts.at; above < counts.at + counts.count; above++) {
            const struct count *below =
                serves_as(above, rule->above) ? divisor_for(rule, above, divisors) : NULL;

            if (below) {
                APPEND(arena, derived.at, derived.count, quotient(rule, above, below));
                break;
            }
        }
    }
    return derived;
}
