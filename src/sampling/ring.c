#include "sampling/ring.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

struct perf_event_attr ring_carrier(void)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .exclude_kernel = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

bool ring_open(struct ring *ring, const struct perf_event_attr *attr, struct perf_target target,
               size_t bytes)
{
    return ring_map(ring, perf_open(attr, target, -1), attr->write_backward, bytes);
}

bool ring_map(struct ring *ring, int fd, bool backward, size_t bytes)
{
    *ring = (struct ring){fd, NULL, MAX(bytes, page_size()), backward};
    if (ring->fd < 0)
        return false;

    void *map = mmap(NULL, page_size() + ring->size, PROT_READ | (ring->backward ? 0 : PROT_WRITE),
                     MAP_SHARED, ring->fd, 0);
    if (map == MAP_FAILED) {
        fd_close(&ring->fd);
        return false;
    }
    ring->page = map;
    return true;
}

void ring_close(struct ring *ring)
{
    if (ring->page)
        munmap(ring->page, page_size() + ring->size);
    ring->page = NULL;
    fd_close(&ring->fd);
}

void ring_copy(const struct ring *ring, uint64_t position, void *bytes, size_t size)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    const size_t offset = (size_t)(position & (ring->size - 1));
    const size_t first = MIN(size, ring->size - offset);

    memcpy(bytes, data + offset, first);
    memcpy((char *)bytes + first, data, size - first);
}

uint64_t ring_head(const struct ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

bool ring_take(struct ring *ring, void *record, size_t size)
{
    const uint64_t tail = ring->page->data_tail;
    struct perf_event_header header;

    if (tail == ring_head(ring))
        return false;
    ring_copy(ring, tail, &header, sizeof header);
    if (header.size < sizeof header)
        return false;
    ring_copy(ring, tail, record, MIN(size, header.size));
    __atomic_store_n(&ring->page->data_tail, tail + header.size, __ATOMIC_RELEASE);
    return true;
}

/* The record just taken has made room; and a new one must fit with the notice of the loss. */
bool ring_was_full(const struct ring *ring, size_t largest)
{
    return ring->size - (ring_head(ring) - ring->page->data_tail) < 4 * largest;
}
