/*
 * Reads perf.data, from perfgroup or from `perf record`, and gives its records in the order of
 * time.
 */
#pragma once

#include <sys/types.h>

#include "base/names.h"
#include "base/pairs.h"
#include "base/text.h"
#include "machine/image.h"
#include "record/perfdata.h"
#include "record/perfdata_fields.h"

/* Set the first four, and the index's arena. */
struct perfdata_reader {
    struct arena *arena;
    const char *name; /* for messages */
    void *context;
    void (*take)(void *context, const struct perf_record *record);

    struct perfdata_index index;
    uint64_t unknown; /* records that were skipped */

    enum {
        AT_HEADER,
        AT_ATTRS,
        AT_DATA,
        AT_END
    } stage;
    struct perfdata_header header;
    char *bytes; /* read, and not yet given */
    size_t size, room, parsed;
    uint64_t position; /* of bytes[parsed] in the source */
    struct queued *queue;
    size_t queued, queue_room;
    uint64_t latest_ns, safe_ns;
};

enum perfdata_progress {
    PERFDATA_MORE,
    PERFDATA_DONE,
    PERFDATA_FAILED
};

/*
 * One read. After a failure, which is mostly STATUS_BAD_DATA, all before the damage has been given.
 */
enum perfdata_progress perfdata_read(struct perfdata_reader *reader, int fd, struct error *err);
void perfdata_reader_free(struct perfdata_reader *reader);
