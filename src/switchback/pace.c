#include "switchback/pace.h"

#include <math.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/stats.h"
#include "switchback/long_block.h"

enum {
    FEW_BLOCKS = 4
};

/* Of the blocks. More with a gap in their progress are bursts, and no mere change of phase. */
#define MOST_GAPS 0.2

/* Changes in the logarithm of a rate. */
#define GREAT_CHANGE 0.08
#define SMALL_CHANGE 0.02
#define SMALL_CHANGE_A_SECOND 0.04 /* in a short period, a slow change gets no further */
#define SMALL_REMAINDER 0.015

/* Neighbouring blocks whose periods have one length, and the long blocks among them. */
struct level {
    struct block_range range;
    size_t count;    /* without the long blocks */
    bool is_suspect; /* the rate had not settled in shorter periods */
};

/* A neighbour may hold a workload up for a while, so the mix is asked only for some progress. */
static bool has_gap(const struct period_block *block, size_t workload)
{
    const struct stretch *measured =
        block_part(block, workload, workload)->quarters + WASHOUT_QUARTERS;
    const double less = fmin(stretch_rate(measured[0]), stretch_rate(measured[1]));
    const double more = fmax(stretch_rate(measured[0]), stretch_rate(measured[1]));

    return less <= more / 4 ||
           part_stretch(block_part(block, ALL_TOGETHER, workload), WASHOUT_QUARTERS).progress <= 0;
}

/* How the logarithm of the rate moves after each switch, toward a greater slowdown. */
struct movements {
    double *all;  /* from the second quarter to the fourth */
    double *late; /* from the third to the fourth */
    size_t count;
};

static void add_movement(struct movements *movements, const struct period_part *part, bool is_alone)
{
    const double last = stretch_rate(part->quarters[3]);
    const double all = log(last / stretch_rate(part->quarters[1]));
    const double late = log(last / stretch_rate(part->quarters[2]));

    if (!isfinite(all + late))
        return;
    movements->all[movements->count] = is_alone ? all : -all;
    movements->late[movements->count++] = is_alone ? late : -late;
}

/* A trend of the workload's own, or of the machine, enters with both signs and cancels. */
static struct movements movements_in(struct arena *arena, struct level level)
{
    const struct period_block *blocks = level.range.switchback->blocks;
    const struct period_block *before = level.range.first ? &blocks[level.range.first - 1] : NULL;
    size_t previous = before ? before->periods[before->count - 1].alone : ALL_TOGETHER;
    struct movements movements = {NEW_ARRAY(arena, double, 2 * level.count),
                                  .late = NEW_ARRAY(arena, double, 2 * level.count)};

    for (const struct period_block *block = blocks + level.range.first;
         block < blocks + level.range.end; block++) {
        for (const struct period *p = block->periods; p < block->periods + block->count; p++) {
            if (!block->is_long && p->alone != previous &&
                (p->alone == level.range.workload || p->alone == ALL_TOGETHER))
                add_movement(&movements, &p->parts[level.range.workload], p->alone != ALL_TOGETHER);
            previous = p->alone;
        }
    }
    return movements;
}

/*
 * The question is asked after every block, so the usual risk is small. It is greater where a miss
 * is likelier: while the blocks are few, and once shorter periods have shown a carry-over. But that
 * is only for a change above 0, which is the kind that hides a slowdown.
 */
static double risk_of_false_alarm(struct level level, double change)
{
    if (level.is_suspect && change > 0)
        return level.count <= FEW_BLOCKS ? 0.2 : 0.02;
    return level.count <= ENOUGH_BLOCKS && change > GREAT_CHANGE ? 0.015 : 0.002;
}

/* The means are trimmed, or one period in which a phase ends would drown all the others. */
static enum pace settling_in(struct level level)
{
    SCOPED_ARENA(scratch);
    const struct movements movements = movements_in(&scratch, level);
    const double seconds =
        (double)level.range.switchback->blocks[level.range.first].period_ns / SECOND;

    if (movements.count < 2)
        return level.is_suspect ? PACE_SETTLING : PACE_STEADY;

    const struct trimmed_mean all = sample_trimmed_mean(movements.all, movements.count);
    const double change = fabs(all.mean);
    if (change < fmin(SMALL_CHANGE, SMALL_CHANGE_A_SECOND * seconds) ||
        student_tails(change / fmax(all.error, 1e-9), all.degrees_of_freedom) >
            risk_of_false_alarm(level, all.mean))
        return PACE_STEADY;

    const struct trimmed_mean late = sample_trimmed_mean(movements.late, movements.count);
    /* Nearly all of it lies within the washout. */
    if (fabs(late.mean) + late.error < fmin(SMALL_REMAINDER, change / 4))
        return PACE_STEADY;
    return fabs(late.mean) < change / 3 ? PACE_SETTLING : PACE_CHANGING;
}

/* One long block alone may have met a hiccup of the machine. */
static enum pace long_blocks_in(struct block_range range)
{
    int earlier = 0, latest = 0;

    for (size_t b = range.first; b < range.end; b++) {
        if (!range.switchback->blocks[b].is_long)
            continue;
        earlier = latest;
        latest = long_block_deviation(range, b);
    }
    if (!latest)
        return PACE_STEADY;
    return latest == earlier ? PACE_CHANGING : PACE_DOUBTED;
}

static enum pace pace_in(struct level level)
{
    const struct block_range range = level.range;
    size_t gaps = 0;
    double progress = 0;

    for (size_t b = range.first; b < range.end; b++) {
        const struct period_block *block = &range.switchback->blocks[b];

        gaps += !block->is_long && !block_falls_between_starts(block, range.workload) &&
                has_gap(block, range.workload);
        progress += block_progress(block, range.workload);
    }
    if (progress <= 0)
        return PACE_ABSENT;
    /* One gap may be where one phase ends and the next begins. */
    if (gaps == level.count || (gaps > 1 && (double)gaps > MOST_GAPS * (double)level.count))
        return PACE_BURSTY;

    const enum pace settling = settling_in(level);
    return settling != PACE_STEADY ? settling : long_blocks_in(range);
}

static struct level level_from(const struct switchback_record *switchback, size_t workload,
                               size_t first)
{
    const struct period_block *blocks = switchback->blocks;
    struct level level = {.range = {switchback, workload, first, first}};
    size_t *end = &level.range.end;

    for (; *end < switchback->count; ++*end) {
        if (!blocks[*end].is_long && blocks[*end].period_ns != blocks[first].period_ns)
            break;
        level.count += !blocks[*end].is_long;
    }
    return level;
}

struct usable_blocks usable_blocks_of(const struct switchback_record *switchback, size_t workload)
{
    struct usable_blocks usable = {0};

    for (size_t first = 0; first < switchback->count;) {
        struct level level = level_from(switchback, workload, first);

        if (usable.pace != PACE_STEADY)
            usable.first = first;
        level.is_suspect = pace_is_unsettled(usable.pace);
        /* Longer periods are no worse than those that were good, until there are enough to say. */
        if (!first || usable.pace != PACE_STEADY || level.count > 2)
            usable.pace = pace_in(level);
        usable.latest = level.count;
        first = level.range.end;
    }
    for (size_t b = usable.first; b < switchback->count; b++) {
        usable.count += !switchback->blocks[b].is_long;
        usable.work += block_progress(&switchback->blocks[b], workload);
    }
    return usable;
}

/* The shortest duration that is allowed has just room for two blocks. */
int64_t period_jitter_ns(uint64_t *random, int64_t period_ns, size_t block)
{
    return block < 2 ? 0 : (int64_t)random_below(random, (uint64_t)period_ns / 10 + 1);
}
