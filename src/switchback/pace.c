#include "switchback/pace.h"

#include <math.h>

#include "base/clock.h"
#include "base/stats.h"

/* Below so many blocks, noise cannot be told from bursts; and up to so many, a level is young. */
enum {
    FEWEST_FOR_BURSTS = 3,
    FEW_BLOCKS = 4
};

/* Of the blocks. More with a gap in their progress are bursts, and no mere change of phase. */
#define MOST_GAPS 0.2

/* Changes in the logarithm of a rate. */
#define GREAT_CHANGE 0.08
#define SMALL_CHANGE 0.02
#define SMALL_CHANGE_A_SECOND 0.04 /* in a short period, a slow change gets no further */
#define SMALL_REMAINDER 0.015

/* Neighbouring blocks whose periods have one length. */
struct level {
    const struct switchback_record *switchback;
    size_t workload;
    size_t first, end;
    bool is_suspect; /* the rate had not settled in shorter periods */
};

static const struct period_part *part_in(const struct period_block *block, size_t alone,
                                         size_t workload)
{
    return &block_period(block, alone)->parts[workload];
}

double block_progress(const struct period_block *block, size_t workload)
{
    return part_stretch(part_in(block, workload, workload), 0).progress +
           part_stretch(part_in(block, ALL_TOGETHER, workload), 0).progress;
}

/* A neighbour may hold a workload up for a while, so the mix is asked only for some progress. */
static bool has_gap(const struct period_block *block, size_t workload)
{
    const struct stretch *measured =
        part_in(block, workload, workload)->quarters + WASHOUT_QUARTERS;
    const double less = fmin(measured[0].progress, measured[1].progress);
    const double more = fmax(measured[0].progress, measured[1].progress);

    return less <= more / 4 ||
           part_stretch(part_in(block, ALL_TOGETHER, workload), WASHOUT_QUARTERS).progress <= 0;
}

/* How the logarithm of the rate moves in periods that follow a switch, toward a greater slowdown.
 */
struct movement {
    struct moments all;  /* from the second quarter to the fourth */
    struct moments late; /* from the third to the fourth */
};

static void add_movement(struct movement *movement, const struct period_part *part, bool is_alone)
{
    const double last = stretch_rate(part->quarters[3]);
    const double all = log(last / stretch_rate(part->quarters[1]));
    const double late = log(last / stretch_rate(part->quarters[2]));

    if (!isfinite(all + late))
        return;
    moments_add(&movement->all, is_alone ? all : -all);
    moments_add(&movement->late, is_alone ? late : -late);
}

/* A trend of the workload's own, or of the machine, enters with both signs and cancels. */
static struct movement movement_in(struct level level)
{
    const struct period_block *blocks = level.switchback->blocks;
    const struct period_block *before = level.first ? &blocks[level.first - 1] : NULL;
    size_t previous = before ? before->periods[before->count - 1].alone : ALL_TOGETHER;
    struct movement movement = {0};

    for (const struct period_block *block = blocks + level.first; block < blocks + level.end;
         block++) {
        for (const struct period *p = block->periods; p < block->periods + block->count; p++) {
            if (p->alone != previous && (p->alone == level.workload || p->alone == ALL_TOGETHER))
                add_movement(&movement, &p->parts[level.workload], p->alone != ALL_TOGETHER);
            previous = p->alone;
        }
    }
    return movement;
}

static double error_of(const struct moments *moments)
{
    return moments_deviation(moments) / sqrt((double)moments->count);
}

/*
 * The question is asked after every block, so the usual risk is small. It is greater where a miss
 * is likelier: while the blocks are few, and once shorter periods have shown a carry-over.
 */
static double risk_of_false_alarm(struct level level, double change)
{
    const bool is_young = level.end - level.first <= FEW_BLOCKS;

    if (level.is_suspect)
        return is_young ? 0.2 : 0.02;
    return is_young && change > GREAT_CHANGE ? 0.02 : 0.002;
}

static enum pace settling_in(struct level level)
{
    const struct movement movement = movement_in(level);
    const double seconds = (double)level.switchback->blocks[level.first].period_ns / SECOND;
    const double change = fabs(movement.all.mean), late = fabs(movement.late.mean);

    if (movement.all.count < 2)
        return level.is_suspect ? PACE_SETTLING : PACE_STEADY;
    if (change < fmin(SMALL_CHANGE, SMALL_CHANGE_A_SECOND * seconds) ||
        student_tails(change / fmax(error_of(&movement.all), 1e-9), movement.all.count - 1) >
            risk_of_false_alarm(level, change))
        return PACE_STEADY;
    /* Nearly all of it lies within the washout. */
    if (late + error_of(&movement.late) < fmin(SMALL_REMAINDER, change / 4))
        return PACE_STEADY;
    return late < change / 3 ? PACE_SETTLING : PACE_CHANGING;
}

static enum pace pace_in(struct level level)
{
    const size_t count = level.end - level.first;
    size_t gaps = 0;
    double progress = 0;

    for (size_t b = level.first; b < level.end; b++) {
        gaps += has_gap(&level.switchback->blocks[b], level.workload);
        progress += block_progress(&level.switchback->blocks[b], level.workload);
    }
    if (progress <= 0)
        return PACE_ABSENT;
    if (gaps == count && count < FEWEST_FOR_BURSTS)
        return PACE_BURSTY;
    /* One gap may be where one phase ends and the next begins. */
    if (gaps > 1 && (double)gaps > MOST_GAPS * (double)count && count >= FEWEST_FOR_BURSTS)
        return PACE_BURSTY;
    return settling_in(level);
}

/* A part of one more completion would give the phases at its start too much weight. */
static void keep_whole_completions(const struct switchback_record *switchback, size_t workload,
                                   struct usable_blocks *usable)
{
    const double of_completion = switchback->progress[workload].of_completion;
    double all = 0, kept = 0;
    size_t end = usable->first;

    for (size_t b = usable->first; b < usable->end; b++)
        all += block_progress(&switchback->blocks[b], workload);

    const double whole = floor(all / of_completion) * of_completion;
    usable->spans_its_run = !usable->first || !(all < of_completion);
    for (; end < usable->end && whole > 0; end++) {
        const double progress = block_progress(&switchback->blocks[end], workload);

        if (kept + progress / 2 > whole)
            break;
        kept += progress;
    }
    if (end - usable->first >= ENOUGH_BLOCKS)
        usable->end = end;
}

struct usable_blocks usable_blocks_of(const struct switchback_record *switchback, size_t workload)
{
    const struct period_block *blocks = switchback->blocks;
    struct usable_blocks usable = {.end = switchback->count};
    struct level level = {switchback, .workload = workload};

    for (; level.first < switchback->count; level.first = level.end) {
        while (level.end < switchback->count &&
               blocks[level.end].period_ns == blocks[level.first].period_ns)
            level.end++;
        if (usable.pace != PACE_STEADY)
            usable.first = level.first;
        level.is_suspect = pace_is_unsettled(usable.pace);
        usable.pace = pace_in(level);
        usable.latest = level.end - level.first;
    }
    keep_whole_completions(switchback, workload, &usable);
    return usable;
}
