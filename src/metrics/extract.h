/* Finds a metric in what a workload has printed. */
#pragma once

#include <stdint.h>

#include "metrics/value.h"
#include "plan/metric.h"

/* Some bytes of a file. */
struct extent {
    int fd;
    int64_t start, end;
};

enum extraction_result {
    METRIC_ABSENT,
    METRIC_FOUND,
    METRIC_UNREADABLE,
    METRIC_WORTHLESS, /* its `unless` matched */
};

struct extraction {
    enum extraction_result result;
    struct printed_value value;
    const char *reason; /* unless it was found */
};

/* `extents` are one completion's streams, with the one that was written last at the front. */
struct extraction metric_extract(struct arena *arena, const struct metric *metric,
                                 const struct extent *extents, size_t count,
                                 bool (*interrupted)(void));
