#include "analysis/phases.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/switchback.h"

enum {
    MOST_PHASES = 20,
    FEWEST_BLOCKS_IN_PHASE = 3
};

struct blocks {
    struct weighed_block *at;
    size_t count;
};

static int earliest_first(const void *left, const void *right)
{
    return ORDER(((const struct weighed_block *)left)->work_before,
                 ((const struct weighed_block *)right)->work_before);
}

static double sum_of_work(const struct whole_run *run)
{
    double work = 0;

    for (size_t i = 0; i < run->count; i++)
        work += run->at[i].work;
    return work;
}

/* Those of all rounds and completions, by how far into its work each one lies. */
static struct blocks blocks_along(struct arena *arena, const struct mix_summary *mix, size_t member)
{
    struct blocks all = {0};

    FOR_EACH_TRIAL (trial, mix->trials) {
        if (!trial->switchback)
            continue;

        const struct switched_workload *own = &trial->switchback->workloads[member];
        const double of_block = sum_of_work(&own->whole) / (double)own->whole.count;
        /* Blocks cannot show the phases of a completion that takes only a few of them. */
        if (own->work_of_completion < FEWEST_BLOCKS_IN_PHASE * of_block)
            return (struct blocks){0};
        for (size_t i = 0; i < own->whole.count; i++) {
            struct weighed_block block = own->whole.at[i];

            if (own->work_of_completion > 0)
                block.work_before = fmod(block.work_before, own->work_of_completion);
            APPEND(arena, all.at, all.count, block);
        }
    }
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, earliest_first);
    return all;
}

static double time_alone(const struct weighed_block *blocks, size_t count)
{
    double ns = 0;

    for (size_t i = 0; i < count; i++)
        ns += blocks[i].alone_ns;
    return ns;
}

struct phase_summaries phases_of(struct arena *arena, const struct mix_summary *mix,
                                 const struct member_summary *member)
{
    SCOPED_ARENA(scratch);
    const struct blocks all = blocks_along(&scratch, mix, (size_t)(member - mix->members));
    const size_t count = MIN(all.count / FEWEST_BLOCKS_IN_PHASE, MOST_PHASES);
    const double scale = member->changes[WALL_MEASURE].before / time_alone(all.at, all.count);
    struct phase_summaries phases = {0};
    double from_ns = 0;

    for (size_t i = 0; i < count; i++) {
        const size_t first = all.count * i / count, end = all.count * (i + 1) / count;
        const double to_ns = from_ns + scale * time_alone(all.at + first, end - first);
        const struct estimate slowdown = blocks_slowdown(all.at + first, end - first);

        if (isnormal(slowdown.value))
            APPEND(arena, phases.at, phases.count, {from_ns, to_ns, slowdown});
        from_ns = to_ns;
    }
    return phases;
}
