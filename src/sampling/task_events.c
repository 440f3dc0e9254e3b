#include "sampling/task_events.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

union record {
    struct {
        struct perf_event_header header;
        uint32_t pid, parent_or_tid;
        char command[COMMAND_BYTES];
    };
    char bytes[64];
};

bool task_events_open(struct arena *arena, struct task_events *task_events, pid_t pid,
                      struct cpuset cpus, size_t ring_bytes)
{
    struct perf_event_attr attr = ring_carrier();

    attr.inherit = attr.task = attr.comm = 1;
    task_events->rings = NEW_ARRAY(arena, struct ring, cpus.count);
    for (size_t i = 0; i < cpus.count; i++)
        if (!ring_open(&task_events->rings[task_events->count++], &attr,
                       THREAD_ON_CPU(pid, cpus.at[i]), ring_bytes))
            return false;
    return true;
}

void task_events_close(struct task_events *task_events)
{
    for (size_t i = 0; i < task_events->count; i++)
        ring_close(&task_events->rings[i]);
    free(task_events->unread);
}

static void keep(struct task_events *task_events, const union record *record)
{
    const bool same_ids = record->pid == record->parent_or_tid;
    struct tidings tidings = {.pid = (pid_t)record->pid};

    if (record->header.type == PERF_RECORD_FORK) {
        tidings.kind = same_ids ? TIDINGS_THREAD : TIDINGS_PROCESS;
        tidings.parent = (pid_t)record->parent_or_tid;
    } else if (record->header.type == PERF_RECORD_EXIT) {
        tidings.kind = TIDINGS_EXIT;
    } else if (record->header.type == PERF_RECORD_COMM && same_ids) {
        tidings.kind = TIDINGS_NAME;
        memccpy(tidings.command, record->command, '\0', COMMAND_BYTES - 1);
    } else {
        return;
    }
    memcpy(&tidings.time_ns, record->bytes + record->header.size - sizeof tidings.time_ns,
           sizeof tidings.time_ns);
    task_events->unread = memory_checked(
        reallocarray(task_events->unread, task_events->unread_count + 1, sizeof tidings));
    task_events->unread[task_events->unread_count++] = tidings;
}

static void empty(struct task_events *task_events, struct ring *ring)
{
    union record record;
    bool was_full = false;

    while (ring_take(ring, &record, sizeof record)) {
        was_full |= ring_was_full(ring, sizeof record);
        keep(task_events, &record);
    }
    if (was_full)
        task_events->lost_until_ns = clock_now();
}

static int older_first(const void *a, const void *b)
{
    const int64_t left = ((const struct tidings *)a)->time_ns;
    const int64_t right = ((const struct tidings *)b)->time_ns;

    return (left > right) - (left < right);
}

/* What is later than the call waits: what led to it may be in a ring that was already passed. */
void task_events_collect(struct task_events *task_events,
                         void (*take)(void *context, const struct tidings *tidings), void *context)
{
    const int64_t cutoff_ns = clock_now();
    size_t done = 0;

    for (size_t i = 0; i < task_events->count; i++)
        empty(task_events, &task_events->rings[i]);
    if (!task_events->unread_count)
        return;
    qsort(task_events->unread, task_events->unread_count, sizeof *task_events->unread, older_first);
    while (done < task_events->unread_count && task_events->unread[done].time_ns <= cutoff_ns)
        take(context, &task_events->unread[done++]);
    task_events->unread_count -= done;
    memmove(task_events->unread, task_events->unread + done,
            task_events->unread_count * sizeof *task_events->unread);
}
