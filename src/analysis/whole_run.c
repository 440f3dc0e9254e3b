#include "analysis/whole_run.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/stats.h"
#include "switchback/probe.h"

/* Where more blocks are crowded, the few others are no fair sample. */
#define MOST_LEFT_OUT (1.0 / 3)

/* A block in which the workload made some progress. */
struct sighting {
    struct weighed_block weighed;
    double slowdown;                   /* between its two periods; it may be 0 or infinite */
    double ran_alone_ns, ran_mixed_ns; /* with the washouts */
};

struct sightings {
    struct sighting *at;
    size_t count;
};

static struct sighting sighting_in(const struct switchback_record *switchback, size_t position,
                                   size_t workload)
{
    const struct period_block *block = &switchback->blocks[position];

    return (struct sighting){
        {position, .work = block_progress(block, workload)},
        block_slowdown(block, workload),
        (double)part_stretch(block_part(block, workload, workload), 0).wall_ns,
        (double)part_stretch(block_part(block, ALL_TOGETHER, workload), 0).wall_ns,
    };
}

/* So that its phase keeps its weight, the nearest blocks share the time of one that is left out. */
static void stand_in(struct sightings all, const struct sighting *absent, size_t reach)
{
    size_t next = 0;

    while (next < all.count && all.at[next].weighed.block < absent->weighed.block)
        next++;

    const size_t first = next - MIN(next, reach), end = MIN(next + reach, all.count);
    for (struct sighting *near = all.at + first; near < all.at + end; near++) {
        near->weighed.work += absent->weighed.work / (double)(end - first);
        near->ran_alone_ns += absent->ran_alone_ns / (double)(end - first);
        near->ran_mixed_ns += absent->ran_mixed_ns / (double)(end - first);
    }
}

static struct sightings sightings_of(struct arena *arena,
                                     const struct switchback_record *switchback, size_t workload,
                                     struct whole_run *run)
{
    struct sightings kept = {0}, left_out = {0};
    double work_before = 0;

    for (size_t b = 0; b < run->usable.end; b++) {
        const struct period_block *block = &switchback->blocks[b];
        struct sighting sighting = sighting_in(switchback, b, workload);

        sighting.weighed.work_before = work_before;
        work_before += sighting.weighed.work;
        if (b < run->usable.first)
            continue;
        if (block->is_probe) {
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
        stand_in(kept, &left_out.at[i],
                 switchback->blocks[left_out.at[i].weighed.block].is_probe ? PROBE_REACH : 1);
    return kept;
}

static int least_first(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

/* The median of the nearest five: a phase shows in that, and one or two odd blocks do not. */
static double slowdown_around(struct sightings all, size_t position)
{
    double nearest[5];
    const size_t count = MIN(all.count, COUNT_OF(nearest));
    const size_t first = MIN(position - MIN(position, count / 2), all.count - count);

    for (size_t i = 0; i < count; i++)
        nearest[i] = all.at[first + i].slowdown;
    qsort(nearest, count, sizeof *nearest, least_first);
    return sqrt(nearest[(count - 1) / 2] * nearest[count / 2]);
}

/*
 * The slowdown around a block says how long its work would take in each condition. Where its own
 * differs, one of the two times is cut to match, and neither is ever raised. Otherwise a block that
 * straddles two phases, or has a stall, would stand for many times the time that it took.
 */
static void weigh(struct arena *arena, struct sightings all, struct whole_run *run)
{
    double uncut_ns = 0, cut_ns = 0;

    for (size_t i = 0; i < all.count; i++) {
        const struct sighting *sighting = &all.at[i];
        const double around = slowdown_around(all, i);
        const double mixed_ns = sighting->ran_mixed_ns + sighting->ran_alone_ns * around;
        struct weighed_block block = sighting->weighed;

        if (!isnormal(around)) {
            run->silent++;
            continue;
        }
        block.mixed_ns = mixed_ns * fmin(sighting->slowdown / around, 1);
        block.alone_ns = mixed_ns / fmax(sighting->slowdown, around);
        block.share_kept = fmin(sighting->slowdown / around, around / sighting->slowdown);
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

struct whole_run whole_run_of(struct arena *arena, const struct switchback_record *switchback,
                              size_t workload)
{
    SCOPED_ARENA(scratch);
    struct whole_run run = {usable_blocks_of(switchback, workload),
                            .uses = NEW_ARRAY(arena, enum block_use, switchback->count)};

    if (run.usable.pace == PACE_BURSTY || run.usable.pace == PACE_ABSENT)
        return run;
    for (size_t b = run.usable.first; b < run.usable.end; b++)
        run.crowded += block_is_crowded(&switchback->blocks[b], workload);
    run.keeps_crowded =
        (double)run.crowded > MOST_LEFT_OUT * (double)(run.usable.end - run.usable.first);
    weigh(arena, sightings_of(&scratch, switchback, workload, &run), &run);
    return run;
}

/*
 * Unequal blocks are worth less than their number, by Kish's formula. And a block whose time was
 * cut pulls less by itself, but makes up for that through its neighbours' medians.
 */
struct blocks_worth blocks_worth(const struct weighed_block *blocks, size_t count)
{
    double sum = 0, squares = 0, kept = 0;

    if (count < 2)
        return (struct blocks_worth){0, 1};
    for (size_t i = 0; i < count; i++) {
        const double weight = blocks[i].alone_ns + blocks[i].mixed_ns;

        sum += weight;
        squares += weight * weight;
        kept += weight * blocks[i].share_kept;
    }
    return (struct blocks_worth){(size_t)fmax(round((sum * sum / squares - 1) * 2 / 3), 1),
                                 sum / kept};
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
                                      worth.widening * jackknife_local_error(&without_one),
                                      worth.degrees_of_freedom, .share = 1};
    return evidence_bounds(evidence, RISK);
}
