/*
 * In short periods, an effect that takes long to build up hardly shows at all. So a few blocks with
 * far longer periods are put between them. Such a long block only checks the others, and gives no
 * figure.
 */
#pragma once

#include "base/clock.h"
#include "record/periods.h"

/* The length of its periods, if the run has room for that. */
#define LONG_PERIOD SECOND

/* So many ordinary blocks on either side are set against a long block. */
enum {
    LONG_BLOCK_REACH = 6
};

/* Some neighbouring blocks of a record, for one workload. */
struct block_range {
    const struct switchback_record *switchback;
    size_t workload;
    size_t first, end;
};

/*
 * 1 if the slowdown in the long block at this position is clearly greater than that on both sides
 * of it, -1 if it is clearly less, and otherwise 0.
 */
int long_block_deviation(struct block_range range, size_t position);
