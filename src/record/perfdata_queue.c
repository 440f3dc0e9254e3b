#include "record/perfdata_queue.h"

#include <stdlib.h>
#include <sys/param.h>

struct queued {
    uint64_t time_ns;
    size_t at;
};

static const struct perf_event_header *header_at(const struct perfdata_queue *q, size_t at)
{
    return (const void *)(q->bytes + at);
}

bool perfdata_queue_add(struct perfdata_queue *q, const char *bytes, size_t size)
{
    struct perf_record record;

    if (q->size + size > q->capacity)
        q->bytes = memory_checked(realloc(q->bytes, q->capacity = 2 * (q->size + size)));
    memcpy(q->bytes + q->size, bytes, size);
    if (size % 8 || !perfdata_decode(q->index, header_at(q, q->size), &record))
        return false;
    if (q->count == q->room)
        q->at = memory_checked(reallocarray(q->at, q->room = 2 * q->count + 1024, sizeof *q->at));
    q->at[q->count++] = (struct queued){record.time_ns, q->size};
    q->size += size;
    q->latest_ns = MAX(q->latest_ns, record.time_ns);
    return true;
}

/* As in perf, it is a sample of each counter that has gained, and weighs what that has gained. */
static void give_counts(struct perfdata_queue *q, struct perf_record sample)
{
    const struct sampled_counts counts = sample.counts;
    const uint32_t tid = sample.stream->attr.inherit ? sample.tid : 0;

    for (const uint64_t *value = counts.values;
         value < counts.values + counts.count * counts.stride; value += counts.stride) {
        const uint64_t id = value[counts.id_offset];

        if (!(sample.stream = map_find_pointer(&q->index->ids, NUMBER_KEY(id))))
            continue;

        void **place = map_pointer(q->index->arena, &q->counts, NUMBER_KEY(id, tid));
        uint64_t *last = *place ? *place : (*place = NEW(q->index->arena, uint64_t));
        sample.amount = *value - *last;
        *last = *value;
        if (sample.amount)
            q->take(q->context, &sample);
    }
}

static int earlier_first(const void *left, const void *right)
{
    const struct queued *a = left;
    const struct queued *b = right;

    return a->time_ns != b->time_ns ? ORDER(a->time_ns, b->time_ns) : ORDER(a->at, b->at);
}

/* The bytes before the first record that still waits are of no more use. */
static void drop_given(struct perfdata_queue *q, size_t given)
{
    size_t spent = q->size;

    q->count -= given;
    memmove(q->at, q->at + given, q->count * sizeof *q->at);
    for (size_t i = 0; i < q->count; i++)
        spent = MIN(spent, q->at[i].at);
    for (size_t i = 0; i < q->count; i++)
        q->at[i].at -= spent;
    memmove(q->bytes, q->bytes + spent, q->size -= spent);
}

static void give_until(struct perfdata_queue *q, uint64_t time_ns)
{
    struct perf_record record;
    size_t in_order = 1;
    size_t given = 0;

    if (!q->count)
        return;
    while (in_order < q->count && q->at[in_order - 1].time_ns <= q->at[in_order].time_ns)
        in_order++;
    if (in_order < q->count)
        qsort(q->at, q->count, sizeof *q->at, earlier_first);
    for (; given < q->count && q->at[given].time_ns <= time_ns; given++) {
        if (!perfdata_decode(q->index, header_at(q, q->at[given].at), &record))
            continue;
        if (record.counts.id_offset)
            give_counts(q, record);
        else
            q->take(q->context, &record);
    }
    drop_given(q, given);
}

void perfdata_queue_end_round(struct perfdata_queue *q)
{
    give_until(q, q->safe_ns);
    q->safe_ns = q->latest_ns;
}

void perfdata_queue_flush(struct perfdata_queue *q)
{
    give_until(q, UINT64_MAX);
}

void perfdata_queue_free(struct perfdata_queue *q)
{
    free(q->bytes);
    free(q->at);
}
