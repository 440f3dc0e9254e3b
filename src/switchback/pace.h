/*
 * Whether a switchback's periods are long enough for one workload. The supervisor asks after each
 * block, and the analysis asks again of the stored ones. docs/switchback.md gives the rules.
 */
#pragma once

#include "record/periods.h"

/* A run goes on until each workload has this many blocks that count, unless its time is fixed. */
enum {
    ENOUGH_BLOCKS = 6
};

/* Of the time for which a workload is paused. It may take so much to come to a stop. */
#define MOST_CPU_WHILE_PAUSED 0.02

enum pace {
    PACE_STEADY,
    PACE_SETTLING, /* the rate still changes after the washout, but ever less */
    PACE_CHANGING, /* it changes, and shows no sign of an end */
    PACE_DOUBTED,  /* the latest long block disagrees with the others, but not yet twice */
    PACE_BURSTY,
    PACE_ABSENT /* there is no progress at all */
};

static inline bool pace_is_unsettled(enum pace pace)
{
    return pace == PACE_SETTLING || pace == PACE_CHANGING || pace == PACE_DOUBTED;
}

/* The blocks that count for a workload: all from the first that was long enough for it. */
struct usable_blocks {
    size_t first;
    size_t count;   /* without long blocks */
    double work;    /* its progress in them, and in those */
    enum pace pace; /* in the blocks of the latest length */
    size_t latest;  /* how many of those there are */
};

struct usable_blocks usable_blocks_of(const struct switchback_record *switchback, size_t workload);

/*
 * How much longer a period's first quarter is to be, in the block at this position. It is drawn by
 * lot, so that the periods keep step with no timer, and with no lumps of progress.
 */
int64_t period_jitter_ns(uint64_t *random, int64_t period_ns, size_t block);
