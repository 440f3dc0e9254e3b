/*
 * Reads perf.data, from perfgroup or from `perf record`, and gives its records in the order of
 * time.
 */
#pragma once

#include <sys/types.h>

#include "record/perfdata_queue.h"
#include "record/zstd.h"

enum {
    PERFDATA_MOST_UNPACKED_MIB = 256, /* from one compressed record */
    PERFDATA_MOST_WAITING_MIB = 2047  /* of unpacked records that wait for their turn */
};

/* Bytes that have come in, and are not yet taken. */
struct perfdata_bytes {
    char *at;
    size_t size, room, parsed;
};

/* Set the first two, the index's arena, and what the queue needs. */
struct perfdata_reader {
    struct arena *arena;
    const char *name; /* for messages */
    struct perfdata_index index;
    struct perfdata_queue queue;

    uint64_t unknown; /* records that were skipped */
    bool has_trace;   /* of hardware, which was skipped too */
    const char *flaw; /* why more may be missing, though nothing is damaged; or NULL */

    enum {
        AT_HEADER,
        AT_ATTRS,
        AT_DATA,
        AT_END
    } stage;
    struct perfdata_header header;
    struct perfdata_bytes read, unpacked;
    uint64_t position; /* in the source, of what is parsed next */
    uint64_t skip;     /* bytes that follow a record, and are no records */
    struct zstd zstd;
    bool in_folder; /* other files hold more of its records */
    bool unordered; /* so nothing is given before the end */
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
/* To the end. `fd` may be a folder, as perf record --threads makes. */
bool perfdata_read_all(struct perfdata_reader *reader, int fd, struct error *err);
void perfdata_reader_free(struct perfdata_reader *reader);
