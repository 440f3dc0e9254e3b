/* The kernel's records, put into the order of time. */
#pragma once

#include "record/perfdata_fields.h"

/* Set the first three. */
struct perfdata_queue {
    struct perfdata_index *index;
    void *context;
    void (*take)(void *context, const struct perf_record *record);

    struct queued *at;
    size_t count, room;
    char *bytes; /* of the records that wait */
    size_t size, capacity;
    uint64_t latest_ns, safe_ns;
    struct map counts; /* the last value of each counter that samples have read */
};

/* `bytes` need not be aligned. False if the record is damaged. */
bool perfdata_queue_add(struct perfdata_queue *queue, const char *bytes, size_t size);

/* Each ring has been emptied since the round before, so nothing older than that can follow. */
void perfdata_queue_end_round(struct perfdata_queue *queue);
void perfdata_queue_flush(struct perfdata_queue *queue);
void perfdata_queue_free(struct perfdata_queue *queue);
