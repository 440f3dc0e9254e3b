/* Records that come in a stream, a line each: intervals, jobs and processes. */
#pragma once

#include "report/run/values.h"

struct lines {
    uint64_t heading; /* a hash of the columns now in force, or 0 */
    struct legend legend;
};

/* `follows` says that something stands above it. */
void lines_print(struct page page, struct lines *lines, const struct record *record, bool follows);
