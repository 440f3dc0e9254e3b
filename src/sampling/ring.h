/* The ring buffer in which the kernel leaves an event's records. */
#pragma once

#include "perf/open.h"

struct ring {
    int fd;
    struct perf_event_mmap_page *page;
    size_t size; /* of the data */
    bool backward;
};

#define NO_RING ((struct ring){.fd = -1})

/* An event that counts nothing and is open to any user, whose records end with their time. */
struct perf_event_attr ring_carrier(void);

/*
 * Opens an event and maps a ring of `bytes`, a power of two, or of one page if that is more. With
 * attr->write_backward, new records overwrite old ones; otherwise they are lost when it is full.
 * Sets errno on failure.
 */
bool ring_open(struct ring *ring, const struct perf_event_attr *attr, struct perf_target target,
               size_t bytes);

/* The same for an event that is open. Takes over `fd`, which may be -1 with errno. */
bool ring_map(struct ring *ring, int fd, bool backward, size_t bytes);
void ring_close(struct ring *ring);

/* Copies out bytes at a position that need not be wrapped. */
void ring_copy(const struct ring *ring, uint64_t position, void *bytes, size_t size);

uint64_t ring_head(const struct ring *ring);

/* Takes the oldest record, cut to `size`, off a forward ring. False if there is none. */
bool ring_take(struct ring *ring, void *record, size_t size);

/*
 * After each ring_take: whether records of up to `largest` bytes may have been lost. The kernel
 * tells of a loss only with the next record that fits, and there may be none.
 */
bool ring_was_full(const struct ring *ring, size_t largest);
