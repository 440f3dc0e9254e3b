#include "perf/news.h"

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

bool news_open(struct arena *arena, struct news *news, pid_t pid, struct cpuset cpus,
               size_t ring_bytes)
{
    struct perf_event_attr attr = ring_carrier();

    attr.inherit = attr.task = attr.comm = 1;
    news->rings = NEW_ARRAY(arena, struct ring, cpus.count);
    for (size_t i = 0; i < cpus.count; i++)
        if (!ring_open(&news->rings[news->count++], &attr, (struct target){pid, (int)cpus.at[i]},
                       ring_bytes))
            return false;
    return true;
}

void news_close(struct news *news)
{
    for (size_t i = 0; i < news->count; i++)
        ring_close(&news->rings[i]);
    free(news->unread);
}

static void keep(struct news *news, const union record *record)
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
    news->unread =
        memory_checked(reallocarray(news->unread, news->unread_count + 1, sizeof tidings));
    news->unread[news->unread_count++] = tidings;
}

static void empty(struct news *news, struct ring *ring)
{
    union record record;
    bool was_full = false;

    while (ring_take(ring, &record, sizeof record)) {
        was_full |= ring_was_full(ring, sizeof record);
        keep(news, &record);
    }
    if (was_full)
        news->lost_until_ns = clock_now();
}

static int older_first(const void *a, const void *b)
{
    const int64_t left = ((const struct tidings *)a)->time_ns;
    const int64_t right = ((const struct tidings *)b)->time_ns;

    return (left > right) - (left < right);
}

/* What is later than the call waits: what led to it may be in a ring that was already passed. */
void news_collect(struct news *news, void (*take)(void *context, const struct tidings *tidings),
                  void *context)
{
    const int64_t cutoff_ns = clock_now();
    size_t done = 0;

    for (size_t i = 0; i < news->count; i++)
        empty(news, &news->rings[i]);
    if (!news->unread_count)
        return;
    qsort(news->unread, news->unread_count, sizeof *news->unread, older_first);
    while (done < news->unread_count && news->unread[done].time_ns <= cutoff_ns)
        take(context, &news->unread[done++]);
    news->unread_count -= done;
    memmove(news->unread, news->unread + done, news->unread_count * sizeof *news->unread);
}
