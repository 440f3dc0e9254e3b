#include "analysis/sightings.h"

#include <math.h>
#include <sys/param.h>

#include "switchback/long_block.h"

/* The factor by which the pace differs between two phases, at least. */
#define OTHER_PACE 1.3

struct sighting sighting_in(const struct switchback_record *switchback, size_t position,
                            size_t workload)
{
    const struct period_block *block = &switchback->blocks[position];
    struct sighting sighting = {
        .block = position,
        .slowdown = block_slowdown(block, workload),
        .work_before = fmin(block_part(block, workload, workload)->progress_before,
                            block_part(block, ALL_TOGETHER, workload)->progress_before),
        .work = block_progress(block, workload),
        .alone_ns = (double)part_stretch(block_part(block, workload, workload), 0).wall_ns,
        .mixed_ns = (double)part_stretch(block_part(block, ALL_TOGETHER, workload), 0).wall_ns,
    };

    sighting.pace = sighting.work / (sighting.alone_ns + sighting.mixed_ns);
    return sighting;
}

static bool paces_are_alike(double a, double b)
{
    return a < OTHER_PACE * b && b < OTHER_PACE * a;
}

/* The blocks on one side of a gap that belong to the same phase as the nearest. */
struct side {
    struct sighting *nearest;
    ptrdiff_t step; /* away from the gap */
    size_t count;
    double pace; /* in the mean */
};

/* `room` is how many there are at most. */
static struct side side_from(struct sighting *nearest, ptrdiff_t step, size_t room)
{
    struct side side = {nearest, .step = step};

    while (side.count < room) {
        const double pace = nearest[step * (ptrdiff_t)side.count].pace;

        if (side.count && !paces_are_alike(pace, side.pace))
            break;
        side.count++;
        side.pace += (pace - side.pace) / (double)side.count;
    }
    return side;
}

static void hand_over(struct side side, const struct sighting *absent, double share_of_time,
                      double share_of_work)
{
    for (size_t i = 0; i < side.count; i++) {
        struct sighting *heir = &side.nearest[side.step * (ptrdiff_t)i];

        heir->work += absent->work * share_of_work / (double)side.count;
        heir->alone_ns += absent->alone_ns * share_of_time / (double)side.count;
        heir->mixed_ns += absent->mixed_ns * share_of_time / (double)side.count;
    }
}

/* Where a phase ends within the gap, the pace there tells how long each of the two has lasted. */
static double share_before(struct side before, struct side after, double pace)
{
    if (!before.count || !after.count)
        return before.count > 0;
    if (paces_are_alike(before.pace, after.pace))
        return 0.5;
    return fmin(fmax((pace - after.pace) / (before.pace - after.pace), 0), 1);
}

void sightings_stand_in(struct sightings all, const struct sighting *absent, size_t reach)
{
    size_t next = 0;

    while (next < all.count && all.at[next].block < absent->block)
        next++;

    const struct side before = side_from(all.at + (next ? next - 1 : 0), -1, MIN(next, reach));
    const struct side after = side_from(all.at + next, 1, MIN(all.count - next, reach));
    const double time = share_before(before, after, absent->pace);
    const double work = time * before.pace / (time * before.pace + (1 - time) * after.pace);
    hand_over(before, absent, time, work);
    hand_over(after, absent, 1 - time, 1 - work);
}

void sightings_add_tail(struct sightings all, const struct record *record, size_t workload)
{
    const struct switchback_record *switchback = record->switchback;
    const struct period_block *block = &switchback->blocks[switchback->count - 1];
    const struct sighting last = sighting_in(switchback, switchback->count - 1, workload);
    const double end_ns =
        (double)block->periods[block->count - 1].start_ns + (double)block->period_ns;
    /* More than a block's time is that of a suspension. */
    const double each_ns = fmin(((double)record->time_ns - end_ns) / (double)block->count,
                                (double)MAX(block->period_ns, LONG_PERIOD));
    const struct sighting tail = {switchback->count,
                                  .work = switchback->progress[workload].of_completion -
                                          last.work_before - last.work,
                                  .alone_ns = each_ns, .mixed_ns = each_ns};

    if (tail.work > 0 && each_ns > 0)
        sightings_stand_in(all, &tail, LONG_BLOCK_REACH);
}

void sightings_even_out(struct sightings all, double work, double of_completion)
{
    const double whole = floor(work / of_completion);
    double done = 0;

    if (!(whole >= 1) || isinf(whole))
        return;
    for (struct sighting *sighting = all.at; sighting < all.at + all.count; sighting++) {
        const double middle = done + sighting->work / 2;
        const double weight =
            fmod(middle, of_completion) < fmod(work, of_completion) ? whole / (whole + 1) : 1;

        done += sighting->work;
        sighting->work *= weight;
        sighting->alone_ns *= weight;
        sighting->mixed_ns *= weight;
    }
}
