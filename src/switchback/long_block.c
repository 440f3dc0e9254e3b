#include "switchback/long_block.h"

#include <math.h>

#include "base/stats.h"

/* Differences of logarithms. */
#define SMALL_DEVIATION 0.03
#define OTHER_PHASE 0.4

#define RISK_OF_FALSE_ALARM 0.01

/* The logarithms of the slowdowns, and of the rates alone, in the blocks on one side. */
struct side {
    struct moments slowdowns, rates;
};

static void side_add(struct side *side, struct block_range range, size_t position)
{
    const struct period_block *block = &range.switchback->blocks[position];
    const double slowdown = log(block_slowdown(block, range.workload));

    if (block->is_long || !isfinite(slowdown) || block_is_crowded(block, range.workload))
        return;
    moments_add(&side->slowdowns, slowdown);
    moments_add(&side->rates, log(part_rate(block_part(block, range.workload, range.workload))));
}

/* A slow effect has got furthest by then. */
static double slowdown_at_end(const struct period_block *long_block, size_t workload)
{
    return stretch_rate(block_part(long_block, workload, workload)->quarters[QUARTERS - 1]) /
           stretch_rate(block_part(long_block, ALL_TOGETHER, workload)->quarters[QUARTERS - 1]);
}

int long_block_deviation(struct block_range range, size_t position)
{
    const struct period_block *long_block = &range.switchback->blocks[position];
    const double slowdown = log(slowdown_at_end(long_block, range.workload));
    struct side before = {0}, after = {0};

    for (size_t b = position; b > range.first && before.rates.count < LONG_BLOCK_REACH; b--)
        side_add(&before, range, b - 1);
    for (size_t b = position + 1; b < range.end && after.rates.count < LONG_BLOCK_REACH; b++)
        side_add(&after, range, b);
    if (before.rates.count < 3 || !isfinite(slowdown))
        return 0;
    if (!after.rates.count)
        after = (struct side){{1, .mean = before.slowdowns.mean}, {1, .mean = before.rates.mean}};

    const size_t degrees_of_freedom = before.rates.count + after.rates.count - 2;
    const double deviation =
        sqrt((before.slowdowns.squares + after.slowdowns.squares) / (double)degrees_of_freedom);
    const double room = fmax(student_critical(RISK_OF_FALSE_ALARM, degrees_of_freedom) * deviation,
                             SMALL_DEVIATION);

    /* Its two periods may then lie in different phases. */
    if (fabs(after.rates.mean - before.rates.mean) > OTHER_PHASE + room)
        return 0;
    if (slowdown > fmax(before.slowdowns.mean, after.slowdowns.mean) + room)
        return 1;
    return slowdown < fmin(before.slowdowns.mean, after.slowdowns.mean) - room ? -1 : 0;
}
