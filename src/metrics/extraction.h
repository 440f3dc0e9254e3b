/* What came of looking for a metric. */
#pragma once

#include "metrics/value.h"
#include "plan/metric.h"

enum extraction_result {
    METRIC_ABSENT,
    METRIC_FOUND,
    METRIC_UNREADABLE,
    METRIC_WORTHLESS, /* the output tells of errors, which may have made it look better */
};

struct extraction {
    enum extraction_result result;
    struct printed_value value;
    const char *reason; /* unless it was found */
    size_t count;       /* of the values that went into it */
};

/* Takes in one more. Once one was not found, so is the whole. */
void extraction_combine(struct extraction *whole, struct extraction one, enum combination how);

struct extraction extraction_scaled(struct extraction one, double factor);

#define MIXED_UNITS "its values have different units. Give it a 'unit'"
