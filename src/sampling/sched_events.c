#include "sampling/sched_events.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "perf/trace_format.h"

/* A user who may not lock memory gets the least. */
enum {
    LEAST_RING_BYTES = 512 << 10,
    MOST_RING_BYTES = 4 << 20,
    BYTES_OF_ALL_RINGS = 64 << 20
};

/* The bits of `prev_state`, since Linux 4.14. A thread that was preempted has only a higher one. */
enum {
    STATE_UNINTERRUPTIBLE = 0x02,
    STATE_DEAD_OR_ZOMBIE = 0x30,
    STATE_ANY = 0xff
};

/* The positions of the fields in each list below. */
enum {
    FIELD_CURRENT,
    FIELD_SUBJECT,
    FIELD_DETAIL,
    FIELD_NAME
};

static const struct {
    const char *name;
    enum sched_event_kind kind;
    const char *fields;
} tracepoints[] = {
    {"sched/sched_switch", SCHED_EVENT_SWITCH, "prev_pid next_pid prev_state prev_comm"},
    {"sched/sched_wakeup", SCHED_EVENT_WAKEUP, "common_pid pid target_cpu"},
    {"sched/sched_wakeup_new", SCHED_EVENT_WAKEUP, "common_pid pid target_cpu"},
    {"sched/sched_migrate_task", SCHED_EVENT_MIGRATION, "common_pid pid dest_cpu"},
    {"task/task_newtask", SCHED_EVENT_BIRTH, "common_pid pid clone_flags"},
};

struct record {
    struct perf_event_header header;
    union {
        struct {
            int32_t pid, tid;
            int64_t time_ns;
            uint32_t size;
            char raw[236];
        } sample;
        struct {
            uint64_t id, count;
            int32_t pid, tid;
            int64_t time_ns;
        } loss;
    };
};

/* The events of one CPU. All its tracepoints write to the ring of the first. */
struct stream {
    struct ring ring;
    int other_fds[COUNT_OF(tracepoints) - 1];
    struct sched_event next; /* or the last, if it has none */
    bool has_next;
    bool was_full;
};

struct sched_events {
    struct arena arena;
    struct trace_format formats[COUNT_OF(tracepoints)];
    struct stream *streams;
    size_t count;
    struct stream **heap; /* room to merge them in */
};

static struct perf_event_attr attr_for(struct trace_format format)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_TRACEPOINT,
        .config = format.id,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

/* Sets errno on failure. */
static bool open_stream(const struct sched_events *events, struct stream *stream, size_t bytes)
{
    const struct perf_target target = CPU_TARGET(stream->next.cpu);
    struct perf_event_attr attr = attr_for(events->formats[0]);

    if (!ring_open(&stream->ring, &attr, target, bytes) &&
        !ring_open(&stream->ring, &attr, target, LEAST_RING_BYTES))
        return false;
    for (size_t i = 0; i < COUNT_OF(stream->other_fds); i++) {
        attr = attr_for(events->formats[i + 1]);
        stream->other_fds[i] = perf_open(&attr, target, -1);
        if (stream->other_fds[i] < 0 ||
            ioctl(stream->other_fds[i], PERF_EVENT_IOC_SET_OUTPUT, stream->ring.fd) != 0)
            return false;
    }
    return true;
}

static bool open_streams(struct sched_events *events, struct cpuset cpus, struct error *err)
{
    struct arena *arena = &events->arena;
    size_t bytes = MOST_RING_BYTES;

    for (size_t i = 0; i < COUNT_OF(tracepoints); i++)
        if (!trace_format_read(arena, tracepoints[i].name,
                               strings_split(arena, tracepoints[i].fields, ' '),
                               &events->formats[i], err))
            return false;
    while (bytes > LEAST_RING_BYTES && bytes * cpus.count > BYTES_OF_ALL_RINGS)
        bytes /= 2;

    const struct perf_event_attr attr = attr_for(events->formats[0]);
    events->streams = NEW_ARRAY(arena, struct stream, cpus.count);
    events->heap = NEW_ARRAY(arena, struct stream *, cpus.count);
    for (size_t i = 0; i < cpus.count; i++) {
        struct stream *stream = &events->streams[events->count++];

        stream->next.cpu = cpus.at[i];
        for (size_t f = 0; f < COUNT_OF(stream->other_fds); f++)
            stream->other_fds[f] = -1;
        if (!open_stream(events, stream, bytes))
            return FAIL(err, STATUS_FAILED, "%s",
                        perf_explain(arena, &attr, CPU_TARGET(cpus.at[i]), errno).reason);
    }
    return true;
}

struct sched_events *sched_events_open(struct cpuset cpus, struct error *err)
{
    struct sched_events *events = memory_checked(calloc(1, sizeof *events));

    if (open_streams(events, cpus, err))
        return events;
    sched_events_close(events);
    return NULL;
}

void sched_events_close(struct sched_events *events)
{
    for (struct stream *s = events->streams; s < events->streams + events->count; s++) {
        for (size_t i = 0; i < COUNT_OF(s->other_fds); i++)
            fd_close(&s->other_fds[i]);
        ring_close(&s->ring);
    }
    arena_free(&events->arena);
    free(events);
}

static uint64_t number_in(const char *raw, struct trace_field field)
{
    uint16_t small;
    uint32_t medium;
    uint64_t large;

    switch (field.size) {
    case sizeof small:
        memcpy(&small, raw + field.offset, sizeof small);
        return small;
    case sizeof medium:
        memcpy(&medium, raw + field.offset, sizeof medium);
        return medium;
    default:
        memcpy(&large, raw + field.offset, sizeof large);
        return large;
    }
}

/* An indirect field has the offset of its text in its lower 16 bits. */
static const char *text_in(const char *raw, struct trace_field field)
{
    return raw + (field.is_indirect ? number_in(raw, field) & UINT16_MAX : field.offset);
}

static enum departure departure_of(uint64_t state)
{
    if (state & STATE_DEAD_OR_ZOMBIE)
        return DEPARTS_DEAD;
    if (state & STATE_UNINTERRUPTIBLE)
        return DEPARTS_BLOCKED;
    return state & STATE_ANY ? DEPARTS_ASLEEP : DEPARTS_RUNNABLE;
}

static void decode(const struct sched_events *events, const struct record *record,
                   struct sched_event *event)
{
    const char *raw = record->sample.raw;
    const uint64_t id = number_in(raw, (struct trace_field){.size = sizeof(uint16_t)});
    size_t which = 0;

    while (which + 1 < COUNT_OF(tracepoints) && events->formats[which].id != id)
        which++;

    const struct trace_field *fields = events->formats[which].fields;
    const uint64_t detail = number_in(raw, fields[FIELD_DETAIL]);
    *event = (struct sched_event){
        .kind = tracepoints[which].kind,
        .time_ns = record->sample.time_ns,
        .cpu = event->cpu,
        .current = (pid_t)number_in(raw, fields[FIELD_CURRENT]),
        .subject = (pid_t)number_in(raw, fields[FIELD_SUBJECT]),
        .local_pid = record->sample.pid,
        .local_tid = record->sample.tid,
    };
    if (event->kind == SCHED_EVENT_SWITCH) {
        event->departure = departure_of(detail);
        memccpy(event->name, text_in(raw, fields[FIELD_NAME]), '\0', COMMAND_BYTES - 1);
    } else if (event->kind == SCHED_EVENT_BIRTH) {
        event->is_thread = detail & CLONE_THREAD;
    } else {
        event->destination = (uint32_t)detail;
    }
}

/* What was lost came after the last event that was kept. */
static void note_loss(struct stream *stream, int64_t until_ns)
{
    stream->next = (struct sched_event){SCHED_EVENT_LOSS, stream->next.time_ns, stream->next.cpu,
                                        .until_ns = until_ns};
    stream->has_next = true;
    stream->was_full = false;
}

static void read_next(const struct sched_events *events, struct stream *stream)
{
    struct record record;

    stream->has_next = false;
    while (!stream->has_next && ring_take(&stream->ring, &record, sizeof record)) {
        stream->was_full |= ring_was_full(&stream->ring, sizeof record);
        if (record.header.type == PERF_RECORD_LOST) {
            note_loss(stream, record.loss.time_ns);
        } else if (record.header.type == PERF_RECORD_SAMPLE) {
            decode(events, &record, &stream->next);
            stream->has_next = true;
        }
    }
    if (!stream->has_next && stream->was_full)
        note_loss(stream, clock_now());
}

static bool is_earlier(const struct stream *a, const struct stream *b)
{
    return a->next.time_ns < b->next.time_ns;
}

static void sift_down(struct stream **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        struct stream *parent = heap[at];

        if (child + 1 < count && is_earlier(heap[child + 1], heap[child]))
            child++;
        if (!is_earlier(heap[child], parent))
            return;
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/*
 * The scheduler writes each record under the lock that the thread's next event needs. So whatever
 * led to an event before `until_ns` is in its ring by now.
 */
void sched_events_collect(struct sched_events *events, int64_t until_ns,
                          void (*take)(void *context, const struct sched_event *event),
                          void *context)
{
    struct stream **heap = events->heap;
    size_t count = 0;

    for (struct stream *s = events->streams; s < events->streams + events->count; s++) {
        if (!s->has_next)
            read_next(events, s);
        if (s->has_next)
            heap[count++] = s;
    }
    for (size_t i = count / 2; i--;)
        sift_down(heap, count, i);
    while (count && heap[0]->next.time_ns <= until_ns) {
        take(context, &heap[0]->next);
        read_next(events, heap[0]);
        if (!heap[0]->has_next)
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
}
