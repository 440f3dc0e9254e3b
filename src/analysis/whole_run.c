#include "analysis/whole_run.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/sightings.h"
#include "base/stats.h"
#include "switchback/long_block.h"

/* Where more blocks are crowded, the few others are no fair sample. */
#define MOST_LEFT_OUT (1.0 / 3)

/* Of the neighbours' demand for CPUs, and of that with the slowdown. */
#define LEAST_SWING 0.15
#define LEAST_CORRELATION 0.6

static struct sightings sightings_of(struct arena *arena,
                                     const struct switchback_record *switchback, size_t workload,
                                     struct whole_run *run)
{
    struct sightings kept = {0}, left_out = {0};

    for (size_t b = run->usable.first; b < switchback->count; b++) {
        const struct period_block *block = &switchback->blocks[b];
        const struct sighting sighting = sighting_in(switchback, b, workload);

        if (block->is_long || block_falls_between_starts(block, workload)) {
            APPEND(arena, left_out.at, left_out.count, sighting);
        } else if (isnan(sighting.slowdown)) {
            run->silent++;
        } else if (!run->keeps_crowded && block_is_crowded(block, workload)) {
            run->uses[b] = BLOCK_DISTURBED;
            APPEND(arena, left_out.at, left_out.count, sighting);
        } else {
            APPEND(arena, kept.at, kept.count, sighting);
        }
    }
    for (size_t i = 0; i < left_out.count && kept.count; i++)
        sightings_stand_in(kept, &left_out.at[i],
                           switchback->blocks[left_out.at[i].block].is_long ? LONG_BLOCK_REACH : 1);
    return kept;
}

/* The median of the nearest five: a phase shows in that, and one or two odd blocks do not. */
static double slowdown_around(struct sightings all, size_t position)
{
    double nearest[5];
    const size_t count = MIN(all.count, COUNT_OF(nearest));
    const size_t first = MIN(position - MIN(position, count / 2), all.count - count);

    for (size_t i = 0; i < count; i++)
        nearest[i] = all.at[first + i].slowdown;
    sample_sort(nearest, count);
    return sqrt(nearest[(count - 1) / 2] * nearest[count / 2]);
}

/* How many CPUs the others had or waited for, while all ran together. */
static double demand_in(const struct record *record, size_t block, size_t workload)
{
    double cpus = 0;

    for (size_t i = 0; i < record->count; i++) {
        const struct period_part *part =
            block_part(&record->switchback->blocks[block], ALL_TOGETHER, i);
        const int64_t wall_ns = part_stretch(part, WASHOUT_QUARTERS).wall_ns;

        if (i != workload && record->workloads[i].workload->role != ROLE_SERVICE && wall_ns)
            cpus += ((double)part->cpu_ns + fmax((double)part->cpu_wait_ns, 0)) / (double)wall_ns;
    }
    return cpus;
}

/*
 * Whether the slowdown comes and goes with the neighbours' demand. Their phases, unlike the
 * workload's own, last no longer for slowing it.
 */
static bool neighbours_set_phases(struct sightings all, const struct record *record,
                                  size_t workload)
{
    struct moments demands = {0}, logs = {0}, products = {0};

    for (size_t i = 0; i < all.count; i++) {
        const double demand = demand_in(record, all.at[i].block, workload);
        const double logarithm = log(slowdown_around(all, i));

        if (!isfinite(logarithm))
            continue;
        moments_add(&demands, demand);
        moments_add(&logs, logarithm);
        moments_add(&products, demand * logarithm);
    }

    const double covariance = (products.mean - demands.mean * logs.mean) * (double)logs.count;
    return logs.count >= ENOUGH_BLOCKS &&
           moments_deviation(&demands) > LEAST_SWING * demands.most && demands.most > LEAST_SWING &&
           covariance > LEAST_CORRELATION * sqrt(demands.squares * logs.squares);
}

/*
 * Progress is seen in whole lumps, such as buffers. Periods that keep step with those are all
 * rounded alike, so the blocks would not show that error. But the two measured quarters do: their
 * difference has three times the variance of their sum.
 */
static double rounding_of(const struct period_part *part)
{
    const double earlier = stretch_rate(part->quarters[WASHOUT_QUARTERS]);
    const double later = stretch_rate(part->quarters[QUARTERS - 1]);

    return earlier + later > 0 ? fabs(later - earlier) / (earlier + later) / sqrt(3) : 0;
}

/*
 * The slowdown around a block says how long its work would take in each condition. Where its own
 * differs, one of the two times is cut to match, and neither is ever raised. Otherwise a block that
 * straddles two phases, or has a stall, would stand for many times the time that it took. `by_time`
 * has every block stand for just that.
 */
static void weigh(struct arena *arena, struct sightings all, bool by_time, struct whole_run *run)
{
    double uncut_ns = 0, cut_ns = 0;

    for (size_t i = 0; i < all.count; i++) {
        const struct sighting *sighting = &all.at[i];
        const double around = by_time ? 1 : slowdown_around(all, i);
        const double mixed_ns = sighting->mixed_ns + sighting->alone_ns * around;
        struct weighed_block block = {sighting->block, .work = sighting->work,
                                      .work_before = sighting->work_before};

        if (!isnormal(around)) {
            run->silent++;
            continue;
        }
        block.mixed_ns = mixed_ns * fmin(sighting->slowdown / around, 1);
        block.alone_ns = mixed_ns / fmax(sighting->slowdown, around);
        block.share_kept =
            by_time ? 1 : fmin(sighting->slowdown / around, around / sighting->slowdown);
        uncut_ns += mixed_ns + mixed_ns / around;
        cut_ns += block.mixed_ns + block.alone_ns;
        run->uses[block.block] = BLOCK_COUNTED;
        APPEND(arena, run->at, run->count, block);
    }
    /* The cuts are not to shorten the run as a whole. */
    for (struct weighed_block *block = run->at; block < run->at + run->count; block++) {
        block->alone_ns *= uncut_ns / cut_ns;
        block->mixed_ns *= uncut_ns / cut_ns;
    }
}

struct whole_run whole_run_of(struct arena *arena, const struct record *record, size_t workload)
{
    SCOPED_ARENA(scratch);
    const struct switchback_record *switchback = record->switchback;
    struct whole_run run = {usable_blocks_of(switchback, workload),
                            .uses = NEW_ARRAY(arena, enum block_use, switchback->count)};

    if (run.usable.pace == PACE_BURSTY || run.usable.pace == PACE_ABSENT)
        return run;
    for (size_t b = run.usable.first; b < switchback->count; b++)
        run.crowded +=
            !switchback->blocks[b].is_long && block_is_crowded(&switchback->blocks[b], workload);
    run.keeps_crowded = (double)run.crowded > MOST_LEFT_OUT * (double)run.usable.count;

    const struct sightings all = sightings_of(&scratch, switchback, workload, &run);
    if (!all.count)
        return run;
    sightings_add_tail(all, record, workload);
    sightings_even_out(all, run.usable.work, switchback->progress[workload].of_completion);
    weigh(arena, all, neighbours_set_phases(all, record, workload), &run);
    for (struct weighed_block *weighed = run.at; weighed < run.at + run.count; weighed++) {
        const struct period_block *block = &switchback->blocks[weighed->block];

        weighed->rounding = hypot(rounding_of(block_part(block, workload, workload)),
                                  rounding_of(block_part(block, ALL_TOGETHER, workload)));
    }
    return run;
}

/*
 * Unequal blocks are worth less than their number, by Kish's formula. And a block whose time was
 * cut pulls less by itself, but makes up for that through its neighbours' medians.
 */
struct blocks_worth blocks_worth(const struct weighed_block *blocks, size_t count)
{
    double sum = 0, squares = 0, kept = 0, rounding = 0;

    if (count < 2)
        return (struct blocks_worth){.widening = 1};
    for (size_t i = 0; i < count; i++) {
        const double weight = blocks[i].alone_ns + blocks[i].mixed_ns;

        sum += weight;
        squares += weight * weight;
        kept += weight * blocks[i].share_kept;
        rounding = hypot(rounding, weight * blocks[i].rounding);
    }
    return (struct blocks_worth){(size_t)fmax(round((sum * sum / squares - 1) * 2 / 3), 1),
                                 sum / kept, rounding / sum};
}

double blocks_error(struct blocks_worth worth, const struct jackknife *log_ratios)
{
    const double error = worth.widening * jackknife_local_error(log_ratios);

    return error < worth.least_error ? worth.least_error : error;
}

struct estimate blocks_slowdown(const struct weighed_block *blocks, size_t count)
{
    struct jackknife without_one = {0};
    double alone_ns = 0, mixed_ns = 0;

    for (size_t i = 0; i < count; i++) {
        alone_ns += blocks[i].alone_ns;
        mixed_ns += blocks[i].mixed_ns;
    }
    for (size_t i = 0; i < count; i++)
        jackknife_add(&without_one,
                      log((mixed_ns - blocks[i].mixed_ns) / (alone_ns - blocks[i].alone_ns)));

    const struct blocks_worth worth = blocks_worth(blocks, count);
    const struct evidence evidence = {1, log(mixed_ns / alone_ns),
                                      blocks_error(worth, &without_one), worth.degrees_of_freedom,
                                      .share = 1};
    return evidence_bounds(evidence, RISK);
}
