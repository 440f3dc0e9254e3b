#include "sampling/exit_watch.h"

#include "base/clock.h"

enum {
    RING_BYTES = 8 << 10
};

bool exit_watch_open(struct ring *ring, pid_t tid)
{
    struct perf_event_attr attr = ring_carrier();

    attr.task = attr.comm = attr.comm_exec = attr.mmap = 1;
    attr.write_backward = 1;
    attr.watermark = 1; /* the kernel wakes pollers each time that this much is written */
    attr.wakeup_watermark = UINT32_MAX;
    return ring_open(ring, &attr, THREAD_TARGET(tid), RING_BYTES);
}

bool fork_watch_open(struct ring *ring, pid_t tid)
{
    struct perf_event_attr attr = ring_carrier();

    attr.task = attr.watermark = 1;
    attr.wakeup_watermark = 1;
    return ring_open(ring, &attr, THREAD_TARGET(tid), 1);
}

struct thread_times exit_watch_read(const struct ring *ring, bool seek_exec)
{
    struct thread_times life = {UNKNOWN, UNKNOWN, false};

    if (!ring->page)
        return life;

    /* The head counts down from 0, so the newest record comes first. */
    const uint64_t head = ring_head(ring);
    const uint64_t written = -head;
    /* Half a ring is safe from a writer that still runs. */
    const bool whole = seek_exec && written <= ring->size / 2;
    struct perf_event_header header;

    for (uint64_t at = 0, age = 0; at < written && (whole || age < 2); at += header.size, age++) {
        int64_t time_ns;

        ring_copy(ring, head + at, &header, sizeof header);
        if (header.size < sizeof header + sizeof time_ns)
            break;
        ring_copy(ring, head + at + header.size - sizeof time_ns, &time_ns, sizeof time_ns);
        if (header.type == PERF_RECORD_EXIT && age == 0)
            life.end_ns = time_ns;
        if (header.type != PERF_RECORD_COMM || !(header.misc & PERF_RECORD_MISC_COMM_EXEC))
            continue;
        /* An exec that keeps its events goes on to map the program. */
        life.cut_at_exec |= age == 1 && life.end_ns != UNKNOWN;
        if (whole)
            life.exec_ns = time_ns;
    }
    return life;
}

bool exit_watch_may_have_forked(const struct ring *ring)
{
    const uint64_t head = ring->page ? ring_head(ring) : 0;
    struct perf_event_header header;

    if (!ring->page || -head > ring->size)
        return true;
    for (uint64_t at = 0; at < -head; at += header.size) {
        ring_copy(ring, head + at, &header, sizeof header);
        if (header.type == PERF_RECORD_FORK || !header.size)
            return true;
    }
    return false;
}
