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

struct recorded_stream {
    const char *workload; /* NULL if perfgroup did not write it */
    const char *event;
    struct perf_event_attr attr;
    size_t index;
};

/* The fields that its type has. Its pointers hold during the call. */
struct perf_record {
    uint32_t type;
    uint16_t misc;
    const struct recorded_stream *stream;
    uint64_t time_ns;
    uint32_t pid, tid, parent, cpu; /* `cpu` is UINT32_MAX if it was not recorded */
    uint64_t address;               /* of a sample, or the start of a mapping */
    uint64_t amount; /* a sample's period, a mapping's length, or how many were lost */
    uint64_t offset;
    const char *name;
    struct build_id build_id;
    const uint64_t *chain, *registers;
    const char *stack;
    uint64_t chain_length, stack_bytes;
};

/* Set the first four. */
struct perfdata_reader {
    struct arena *arena;
    const char *name; /* for messages */
    void *context;
    void (*take)(void *context, const struct perf_record *record);

    struct recorded_stream **streams;
    size_t stream_count;
    uint64_t unknown; /* records that were skipped */

    struct pairs ids;
    struct names *build_ids; /* by path, from the file's own list */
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
