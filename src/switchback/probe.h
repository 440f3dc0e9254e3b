/*
 * In short periods, an effect that takes long to build up hardly shows at all. So a few blocks with
 * far longer periods are put between them. Such a probe only checks the others, and gives no
 * figure.
 */
#pragma once

#include "record/periods.h"

/* So many ordinary blocks on either side are set against a probe. */
enum {
    PROBE_REACH = 6
};

/* Some neighbouring blocks of a record, for one workload. */
struct block_range {
    const struct switchback_record *switchback;
    size_t workload;
    size_t first, end;
};

/*
 * 1 if the slowdown in the probe at this position is clearly greater than that on both sides of it,
 * -1 if it is clearly less, and otherwise 0.
 */
int probe_deviation(struct block_range range, size_t position);
