/* Writes perf.data: to a file, or in pipe mode to anything else. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "machine/image.h"
#include "record/perfdata.h"

/* One event of one workload. Its records carry its position, plus 1, as their ID. */
struct perfdata_stream {
    const char *label;
    struct perf_event_attr attr;
};

/* Set the first three. */
struct perfdata_writer {
    int fd;
    const struct perfdata_stream *streams;
    size_t count;
    bool piped;
    struct perfdata_header header;
    _Atomic uint64_t writes; /* tells a slow reader from one that has stalled */
};

/* These set errno on failure. A file is valid after each. */
bool perfdata_begin(struct perfdata_writer *writer);
bool perfdata_append(struct perfdata_writer *writer, const void *records, size_t size);
bool perfdata_finish(struct perfdata_writer *writer);

/* Records for what was there before the sampling began. */
void perfdata_describe_kernel(FILE *out);
void perfdata_describe_process(FILE *out, pid_t pid);

/* For a loss that the kernel left no record of. A count of 0 means that its size is unknown. */
void perfdata_describe_loss(FILE *out, uint64_t count);
void perfdata_end_round(FILE *out);
