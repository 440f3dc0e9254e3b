/* The fields of one of the kernel's records. Nothing is trusted: false means that it is damaged. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "record/perfdata.h"

/* What a recording says of its events and files, which its records need to be understood. */
struct perfdata_index {
    struct arena *arena;
    struct recorded_stream **streams;
    size_t stream_count;
    struct map ids;
    struct map build_ids; /* by path, from the recording's own list */
    const char *release;  /* of the kernel; NULL if it does not say */
};

/* `header` is aligned, and its `size` bytes are there. */
bool perfdata_decode(struct perfdata_index *index, const struct perf_event_header *header,
                     struct perf_record *record);

/* The one that the recording has listed for the path so far; or an empty one. */
struct build_id perfdata_listed_build_id(struct perfdata_index *index, const char *path);
