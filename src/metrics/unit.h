/* The units that programs print after a number: ms, k, MiB/s. */
#pragma once

#include <stdbool.h>

enum dimension {
    DIMENSION_NONE, /* a bare prefix, as in 35k */
    DIMENSION_TIME,
    DIMENSION_BYTES,
    DIMENSION_BITS,
    DIMENSION_EVENTS,
};

struct unit {
    enum dimension dimension;
    double factor; /* to nanoseconds, bytes, bits or single events */
    bool per_second;
};

/* False if it is no known unit. `text` may be NULL. */
bool unit_parse(const char *text, struct unit *unit);

/* Whether an unknown unit looks like Mcells/s or ops/ms, whose scale may change from run to run. */
bool unit_may_have_scale(const char *text);

/* The nanoseconds of one part of a duration such as 1m30s, where m is a minute; 0 if no time. */
double unit_of_duration(const char *text);

bool unit_is_time(const char *text);
