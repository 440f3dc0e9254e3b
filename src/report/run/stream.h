/* Records that come in a stream, as rows of a table: intervals, jobs, processes and switches. */
#pragma once

#include "report/run/readouts.h"

/* Set the legend's arena. */
struct stream {
    uint64_t heading; /* a hash of the columns now in force, or 0 */
    struct legend legend;
};

void stream_describe(struct document *document, struct stream *stream, const struct record *record);
