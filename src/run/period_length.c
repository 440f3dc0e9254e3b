#include "run/period_length.h"

#include <sys/param.h>

#include "base/units.h"
#include "switchback/long_block.h"
#include "switchback/pace.h"

/* The longest that a rate is given to settle; and how many times longer bursts make a period. */
#define LONGEST_PERIOD (16 * SECOND)
enum {
    MOST_FACTOR_FOR_BURSTS = 16
};

/*
 * So many blocks must still fit before the run ends. Bursts spoil only the figure of the workload
 * that has them, and so may cost the others less.
 */
enum {
    FEWEST_BLOCKS_TO_SETTLE = 3,
    FEWEST_BLOCKS_FOR_BURSTS = 8
};

/* After so many parts of periods, those get twice as long. That bounds the size of the record. */
enum {
    MOST_PARTS_OF_ONE_LENGTH = 12000
};

/* A long block takes no more than a quarter of a run that has a duration. */
enum {
    RUN_OVER_LONG_BLOCK = 4,
    GAP_OVER_LONG_BLOCK = 20, /* the time until the next of the same length */
    BLOCKS_AFTER_LONG = 3     /* that it takes to judge one */
};

/* The run as of its last whole block. */
struct standing {
    const struct run *run;
    int64_t period_ns;
    int64_t periods;                       /* in a block */
    const struct period_block *long_block; /* the latest, or NULL */
    size_t since_long;                     /* the blocks after it, or all */
};

static struct standing standing_of(const struct run *run)
{
    const struct switchback_record *record = &run->switchback.record;
    struct standing standing = {run, switchback_period_ns(record),
                                .periods = (int64_t)record->blocks->count};

    for (size_t b = record->count; b-- && !standing.long_block;) {
        if (record->blocks[b].is_long)
            standing.long_block = &record->blocks[b];
        else
            standing.since_long++;
    }
    return standing;
}

static int64_t in_whole_milliseconds(int64_t ns)
{
    return ns / MILLISECOND * MILLISECOND;
}

/* The longest periods of which so many blocks fit into the time that is left. */
static int64_t longest_that_fit(const struct standing *s, int64_t blocks)
{
    const int64_t *due_ns = s->run->due_ns;
    const int64_t left_ns =
        MIN(due_ns[DUE_DURATION], MIN(due_ns[DUE_TIMEOUT], due_ns[DUE_OVERTIME])) - clock_now();

    return MIN(in_whole_milliseconds(left_ns / 10 * 9 / (blocks * s->periods)), LONGEST_PERIOD);
}

/* The present length, if there is no need for a greater one, or no room for one that would help. */
static int64_t length_for(const struct standing *s, struct usable_blocks usable)
{
    const int64_t doubled_ns = MIN(2 * s->period_ns, LONGEST_PERIOD);
    const int64_t checked_ns = s->long_block ? s->long_block->period_ns : 0;
    int64_t wanted_ns = 0;

    if (usable.pace == PACE_SETTLING && usable.latest >= 2)
        wanted_ns = MIN(doubled_ns, longest_that_fit(s, FEWEST_BLOCKS_TO_SETTLE));
    else if (usable.pace == PACE_CHANGING && usable.latest >= 2)
        wanted_ns =
            MIN(MAX(4 * s->period_ns, checked_ns), longest_that_fit(s, FEWEST_BLOCKS_TO_SETTLE));
    else if (usable.pace == PACE_BURSTY && usable.latest >= 3)
        wanted_ns =
            MIN(MIN(4 * s->period_ns, MOST_FACTOR_FOR_BURSTS * s->run->plan->switchback.period_ns),
                longest_that_fit(s, FEWEST_BLOCKS_FOR_BURSTS));
    if (wanted_ns < doubled_ns || (pace_is_unsettled(usable.pace) && wanted_ns < checked_ns))
        return s->period_ns;
    return MAX(wanted_ns, s->period_ns);
}

/* 0 if none is due. */
static int64_t long_period_due(const struct standing *s, bool is_doubted)
{
    const int64_t duration_ns = s->run->plan->stop.duration_ns;
    const int64_t run_ns = duration_ns ? duration_ns : NEVER;
    const int64_t period_ns =
        MIN(MIN(in_whole_milliseconds(run_ns / (RUN_OVER_LONG_BLOCK * s->periods)), LONG_PERIOD),
            longest_that_fit(s, 1));

    if (period_ns < MAX(MIN(3 * s->period_ns, LONG_PERIOD), 2 * s->period_ns))
        return 0;
    return !s->long_block || is_doubted || period_ns >= 2 * s->long_block->period_ns ||
                   (int64_t)s->since_long * s->period_ns >= GAP_OVER_LONG_BLOCK * period_ns
               ? period_ns
               : 0;
}

/* Where its first blocks were too short, its next start makes up for them. */
static bool has_enough(struct usable_blocks usable, struct progress_record progress)
{
    const bool has_figure = usable.pace != PACE_BURSTY && usable.pace != PACE_ABSENT;

    return usable.count >= ENOUGH_BLOCKS &&
           (!has_figure || !usable.first || usable.work >= progress.of_completion);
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

/* What the workloads ask of the next block, all together. */
struct wishes {
    int64_t period_ns;
    const struct member *cause; /* of a greater length, or NULL */
    enum pace pace;             /* of that one */
    size_t latest;              /* blocks of the present length */
    bool any_is_steady, any_is_doubted, all_have_enough;
};

static struct wishes wishes_of(const struct standing *s)
{
    const struct run *run = s->run;
    struct wishes wishes = {s->period_ns, .all_have_enough = true};

    for (const struct member *m = run->members; m < run->members + run->plan->count; m++) {
        if (!workload_is_measured(m->workload))
            continue;

        const struct usable_blocks usable = usable_blocks_of(&run->switchback.record, m->index);
        const int64_t period_ns = length_for(s, usable);
        wishes.latest = usable.latest;
        wishes.any_is_steady |= usable.pace == PACE_STEADY;
        wishes.any_is_doubted |= usable.pace == PACE_DOUBTED;
        wishes.all_have_enough &= has_enough(usable, run->switchback.record.progress[m->index]);
        if (period_ns > wishes.period_ns) {
            wishes.period_ns = period_ns;
            wishes.cause = m;
            wishes.pace = usable.pace;
        }
    }
    return wishes;
}

struct next_block period_length_choose(const struct run *run)
{
    const struct standing s = standing_of(run);
    const struct wishes wishes = wishes_of(&s);
    const bool may_check =
        wishes.latest >= LONG_BLOCK_REACH && (wishes.any_is_steady || wishes.any_is_doubted);
    const int64_t long_ns = may_check ? long_period_due(&s, wishes.any_is_doubted) : 0;
    /* Only a run that had enough before a check may end during it, so the first is completed. */
    const bool may_end =
        run->switchback.has_enough && wishes.all_have_enough && !wishes.any_is_doubted;

    if (s.long_block && s.since_long < BLOCKS_AFTER_LONG)
        return (struct next_block){s.period_ns, .has_enough = may_end && !wishes.cause};
    if (wishes.cause) {
        tell(run, wishes.cause, wishes.pace, wishes.period_ns);
        return (struct next_block){.period_ns = wishes.period_ns};
    }
    if (long_ns)
        return (struct next_block){long_ns, true, .has_enough = may_end};

    const bool is_full =
        wishes.latest >= ENOUGH_BLOCKS &&
        wishes.latest * (size_t)s.periods * run->plan->count >= MOST_PARTS_OF_ONE_LENGTH;
    return (struct next_block){is_full ? 2 * s.period_ns : s.period_ns,
                               .has_enough = wishes.all_have_enough};
}
