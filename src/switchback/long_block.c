#include "switchback/long_block.h"

#include <math.h>

#include "base/stats.h"

/* Differences of logarithms. */
#define SMALL_DEVIATION 0.03
#define OTHER_PHASE 0.4

#define RISK_OF_FALSE_ALARM 0.01

/* Makes the median distance from the median a standard deviation, if the noise is normal. */
#define DEVIATIONS_IN_MEDIAN_DISTANCE 1.4826

/* The logarithms of the slowdowns, and of the rates alone, in the blocks on one side. */
struct side {
    struct moments slowdowns, rates;
    double each_slowdown[LONG_BLOCK_REACH];
};

static void side_add(struct side *side, struct block_range range, size_t position)
{
    const struct period_block *block = &range.switchback->blocks[position];
    const double slowdown = log(block_slowdown(block, range.workload));

    if (block->is_long || !isfinite(slowdown) || block_is_crowded(block, range.workload))
        return;
    side->each_slowdown[side->slowdowns.count] = slowdown;
    moments_add(&side->slowdowns, slowdown);
    moments_add(&side->rates, log(part_rate(block_part(block, range.workload, range.workload))));
}

static double median_of(double *values, size_t count)
{
    sample_sort(values, count);
    return sorted_quantile(values, count, 0.5);
}

static double median_distance(const struct side *before, const struct side *after)
{
    double values[2 * LONG_BLOCK_REACH];
    size_t count = 0;

    for (size_t i = 0; i < before->slowdowns.count; i++)
        values[count++] = before->each_slowdown[i];
    for (size_t i = 0; i < after->slowdowns.count; i++)
        values[count++] = after->each_slowdown[i];

    const double median = median_of(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - median);
    return median_of(values, count);
}

/*
 * How far noise may take one block from those around it. An odd one among those, as where a phase
 * ends, inflates their variance. It leaves their median distance alone, but that is less precise.
 */
static double room_for_noise(const struct side *before, const struct side *after)
{
    const size_t degrees_of_freedom =
        before->slowdowns.count - 1 + (after->slowdowns.count ? after->slowdowns.count - 1 : 0);
    const double squares = before->slowdowns.squares + after->slowdowns.squares;
    const double by_variance = student_critical(RISK_OF_FALSE_ALARM, degrees_of_freedom) *
                               sqrt(squares / (double)degrees_of_freedom);
    const double by_median = student_critical(RISK_OF_FALSE_ALARM, degrees_of_freedom / 2) *
                             DEVIATIONS_IN_MEDIAN_DISTANCE * median_distance(before, after);

    return fmax(fmin(by_variance, by_median), SMALL_DEVIATION);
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

    const double room = room_for_noise(&before, &after);
    if (!after.rates.count)
        after = before;
    /* Its two periods may then lie in different phases. */
    if (fabs(after.rates.mean - before.rates.mean) > OTHER_PHASE + room)
        return 0;

    const double earlier = median_of(before.each_slowdown, before.slowdowns.count);
    const double later = median_of(after.each_slowdown, after.slowdowns.count);
    if (slowdown > fmax(earlier, later) + room)
        return 1;
    return slowdown < fmin(earlier, later) - room ? -1 : 0;
}
