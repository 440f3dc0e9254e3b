#include "run/period_length.h"

#include <sys/param.h>

#include "base/units.h"
#include "switchback/pace.h"

/* The longest that a rate is given to settle; and how many times longer bursts make a period. */
#define LONGEST_PERIOD (16 * SECOND)
enum {
    MOST_FACTOR_FOR_BURSTS = 16
};

/*
 * So many blocks must still fit into --duration. Bursts spoil only the figure of the workload that
 * has them, and so may cost the others less.
 */
enum {
    FEWEST_BLOCKS_TO_SETTLE = 3,
    FEWEST_BLOCKS_FOR_BURSTS = 8
};

/* After so many parts of periods, those get twice as long. That bounds the size of the record. */
enum {
    MOST_PARTS_OF_ONE_LENGTH = 12000
};

/* The longest periods of which so many blocks fit into the time that is left. */
static int64_t longest_that_fit(const struct run *run, const struct period_block *block,
                                int64_t blocks)
{
    if (run->due_ns[DUE_DURATION] == NEVER)
        return LONGEST_PERIOD;

    const int64_t left_ns = run->due_ns[DUE_DURATION] - clock_now();
    const int64_t fitting_ns = left_ns / 10 * 9 / (blocks * (int64_t)block->count);
    return MIN(fitting_ns / MILLISECOND * MILLISECOND, LONGEST_PERIOD);
}

/* The present length, if there is no need or no room for a clearly greater one. */
static int64_t length_for(const struct run *run, const struct period_block *block,
                          struct usable_blocks usable)
{
    int64_t wanted_ns = 0;

    if (pace_is_unsettled(usable.pace) && usable.latest >= 2)
        wanted_ns = MIN(block->period_ns * (usable.pace == PACE_SETTLING ? 2 : 4),
                        longest_that_fit(run, block, FEWEST_BLOCKS_TO_SETTLE));
    else if (usable.pace == PACE_BURSTY && usable.latest >= 3)
        wanted_ns =
            MIN(MIN(block->period_ns * 4, run->plan->switchback.period_ns * MOST_FACTOR_FOR_BURSTS),
                longest_that_fit(run, block, FEWEST_BLOCKS_FOR_BURSTS));
    return wanted_ns >= block->period_ns + block->period_ns / 5 ? wanted_ns : block->period_ns;
}

static bool has_enough(struct usable_blocks usable)
{
    const bool has_figure = usable.pace != PACE_BURSTY && usable.pace != PACE_ABSENT;

    return usable.end - usable.first >= ENOUGH_BLOCKS && (usable.spans_its_run || !has_figure);
}

static void tell(const struct run *run, const struct member *cause, enum pace pace,
                 int64_t period_ns)
{
    SCOPED_ARENA(scratch);

    if (run->sink->alert)
        run->sink->alert(run->sink->context,
                         arena_printf(&scratch, "periods now last %s, since '%s' %s",
                                      format_duration(&scratch, (double)period_ns),
                                      cause->workload->name,
                                      pace == PACE_BURSTY ? "makes its progress in bursts"
                                                          : "had not settled in shorter ones"));
}

struct next_block period_length_choose(const struct run *run)
{
    const struct switchback_record *record = &run->switchback.record;
    const struct period_block *block = &record->blocks[record->count - 1];
    struct next_block next = {block->period_ns, true};
    const struct member *cause = NULL;
    struct usable_blocks of_cause = {0};
    size_t latest = 0;

    for (const struct member *m = run->members; m < run->members + run->plan->count; m++) {
        if (!workload_is_measured(m->workload))
            continue;

        const struct usable_blocks usable = usable_blocks_of(record, m->index);
        const int64_t period_ns = length_for(run, block, usable);
        latest = usable.latest;
        next.has_enough &= has_enough(usable);
        if (period_ns > next.period_ns) {
            next.period_ns = period_ns;
            cause = m;
            of_cause = usable;
        }
    }
    if (cause) {
        tell(run, cause, of_cause.pace, next.period_ns);
        next.has_enough = false;
    } else if (latest >= ENOUGH_BLOCKS &&
               latest * block->count * record->workloads >= MOST_PARTS_OF_ONE_LENGTH) {
        next.period_ns *= 2;
    }
    return next;
}
