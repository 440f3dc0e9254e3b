#include "record/perfdata_in.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/perfdata_fields.h"

#define MOST_HEADER_BYTES ((size_t)64 << 20)
#define CHUNK_BYTES ((size_t)256 << 10)

/* A record that waits for its turn. It lies in reader->bytes. */
struct queued {
    uint64_t time_ns;
    size_t at;
};

static bool damaged(const struct perfdata_reader *r, const char *what, struct error *err)
{
    return FAIL(err, STATUS_BAD_DATA,
                "%s: at offset %" PRIu64 ", %s. Only what comes before is read", r->name,
                r->position, what);
}

static bool unsupported(const struct perfdata_reader *r, const char *what, struct error *err)
{
    return FAIL(err, STATUS_BAD_DATA,
                "%s: it has %s, which perfgroup does not read. Use perf report", r->name, what);
}

/* perfgroup's labels are "WORKLOAD/EVENT/"; perf's own "cpu/cycles/" has a PMU in that place. */
static void set_label(struct perfdata_reader *r, struct recorded_stream *stream, const char *label,
                      size_t room)
{
    const char *text = arena_strndup(r->arena, label, strnlen(label, room));
    const char *slash = strchr(text, '/');
    const bool ours = slash && slash[1] && has_suffix(text, "/") && stream->attr.use_clockid;

    stream->workload = ours ? arena_strndup(r->arena, text, (size_t)(slash - text)) : NULL;
    stream->event = ours ? arena_strndup(r->arena, slash + 1, strlen(slash) - 2) : text;
}

static bool add_stream(struct perfdata_reader *r, const char *attr, size_t attr_bytes,
                       const char *ids, size_t id_bytes, struct error *err)
{
    struct recorded_stream *stream = NEW(r->arena, struct recorded_stream);

    memcpy(&stream->attr, attr, MIN(attr_bytes, sizeof stream->attr));
    stream->index = r->index.stream_count;
    stream->event =
        arena_printf(r->arena, "event %u:0x%llx", stream->attr.type, stream->attr.config);
    for (size_t at = 0; at + sizeof(uint64_t) <= id_bytes; at += sizeof(uint64_t)) {
        uint64_t id;

        *pairs_thing(r->arena, &r->index.ids, *(uint64_t *)memcpy(&id, ids + at, sizeof id), 0) =
            stream;
    }
    APPEND(r->arena, r->index.streams, r->index.stream_count, stream);
    return !perfdata_unsupported(&stream->attr) ||
           unsupported(r, perfdata_unsupported(&stream->attr), err);
}

static uint32_t word_at(const char *bytes, size_t size, size_t at)
{
    uint32_t word = 0;

    return at + sizeof word <= size ? *(uint32_t *)memcpy(&word, bytes + at, sizeof word) : 0;
}

static void take_descriptions(struct perfdata_reader *r, const char *bytes, size_t size)
{
    for (size_t i = 0, at = 8; i < r->index.stream_count && i < word_at(bytes, size, 0); i++) {
        const size_t ids = word_at(bytes, size, at += word_at(bytes, size, 4));
        const size_t length = word_at(bytes, size, at + 4);

        if (at + 8 + length > size)
            return;
        set_label(r, r->index.streams[i], bytes + at + 8, length);
        at += 8 + length + 8 * ids;
    }
}

/* Each entry is a record's header, a process, 24 bytes for the ID, and a path. */
static void take_build_ids(struct perfdata_reader *r, const char *bytes, size_t size)
{
    enum {
        ID_AT = 12,
        PATH_AT = 36
    };
    struct perf_event_header header;

    r->index.build_ids = NEW(r->arena, struct names);
    for (size_t at = 0; at + PATH_AT < size; at += header.size) {
        struct build_id *id = NEW(r->arena, struct build_id);

        memcpy(&header, bytes + at, sizeof header);
        if (header.size <= PATH_AT || at + header.size > size)
            return;
        memcpy(id->bytes, bytes + at + ID_AT, id->size = sizeof id->bytes);
        *names_thing(r->arena, r->index.build_ids,
                     arena_strndup(r->arena, bytes + at + PATH_AT, header.size - PATH_AT)) = id;
    }
}

/* They follow the data, so a pipe goes without them. */
static void take_feature(struct perfdata_reader *r, int fd, enum perfdata_feature feature,
                         void (*take)(struct perfdata_reader *, const char *, size_t))
{
    SCOPED_ARENA(scratch);
    const uint64_t bit = UINT64_C(1) << feature;
    struct perfdata_section section;
    const uint64_t entry =
        r->header.data.offset + r->header.data.size +
        sizeof section * (uint64_t)__builtin_popcountll(r->header.features[0] & (bit - 1));

    if (!(r->header.features[0] & bit) ||
        pread(fd, &section, sizeof section, (off_t)entry) != sizeof section ||
        section.size > MOST_HEADER_BYTES)
        return;

    char *bytes = NEW_ARRAY(&scratch, char, (size_t)section.size);
    if (pread(fd, bytes, (size_t)section.size, (off_t)section.offset) == (ssize_t)section.size)
        take(r, bytes, (size_t)section.size);
}

static bool lies_within(struct perfdata_section section, uint64_t size)
{
    return section.offset <= size && section.size <= size - section.offset;
}

static void consume(struct perfdata_reader *r, size_t bytes)
{
    r->parsed += bytes;
    r->position += bytes;
}

static bool take_attrs(struct perfdata_reader *r, int fd, struct error *err)
{
    const struct perfdata_header *h = &r->header;
    struct perfdata_section ids;

    if (h->data.offset > MOST_HEADER_BYTES || h->data.offset % 8 ||
        !lies_within(h->attrs, h->data.offset) || h->attr_size < PERF_ATTR_SIZE_VER0 + sizeof ids)
        return damaged(r, "the header is damaged", err);
    if (h->features[0] & UINT64_C(1) << FEATURE_DIRECTORY)
        return unsupported(r, "several files (--threads)", err);
    if (r->size < h->data.offset)
        return true;
    for (uint64_t at = 0; h->attr_size <= h->attrs.size - at; at += h->attr_size) {
        const char *entry = r->bytes + h->attrs.offset + at;

        memcpy(&ids, entry + h->attr_size - sizeof ids, sizeof ids);
        if (!lies_within(ids, h->data.offset))
            return damaged(r, "the list of events is damaged", err);
        if (!add_stream(r, entry, (size_t)h->attr_size - sizeof ids, r->bytes + ids.offset,
                        (size_t)ids.size, err))
            return false;
    }
    take_feature(r, fd, FEATURE_EVENT_DESC, take_descriptions);
    take_feature(r, fd, FEATURE_BUILD_ID, take_build_ids);
    consume(r, (size_t)h->data.offset);
    r->stage = AT_DATA;
    return true;
}

static bool take_header(struct perfdata_reader *r, struct error *err)
{
    if (r->size < PERFDATA_PIPE_HEADER_BYTES)
        return true;
    memcpy(&r->header, r->bytes, PERFDATA_PIPE_HEADER_BYTES);
    if (memcmp(r->bytes, "2ELIFREP", 8) == 0)
        return unsupported(r, "the other byte order", err);
    if (memcmp(r->bytes, "PERFFILE", 8) == 0 ||
        (memcmp(r->bytes, PERFDATA_MAGIC, 7) == 0 && r->bytes[7] != '2'))
        return unsupported(r, "another version of the format than 2", err);
    if (memcmp(r->bytes, PERFDATA_MAGIC, 8) != 0)
        return FAIL(err, STATUS_BAD_DATA, "%s: it is no recording. Make one with --record",
                    r->name);
    if (r->header.size == PERFDATA_PIPE_HEADER_BYTES) {
        consume(r, PERFDATA_PIPE_HEADER_BYTES);
        r->stage = AT_DATA;
    } else if (r->size >= sizeof r->header) {
        memcpy(&r->header, r->bytes, sizeof r->header);
        r->stage = AT_ATTRS;
    }
    return true;
}

static int earlier_first(const void *left, const void *right)
{
    const struct queued *a = left;
    const struct queued *b = right;

    return a->time_ns != b->time_ns ? (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns)
                                    : (a->at > b->at) - (a->at < b->at);
}

static void give_until(struct perfdata_reader *r, uint64_t time_ns)
{
    struct perf_record record;
    size_t in_order = 1;
    size_t given = 0;

    if (!r->queued)
        return;
    while (in_order < r->queued && r->queue[in_order - 1].time_ns <= r->queue[in_order].time_ns)
        in_order++;
    if (in_order < r->queued)
        qsort(r->queue, r->queued, sizeof *r->queue, earlier_first);
    for (; given < r->queued && r->queue[given].time_ns <= time_ns; given++)
        if (perfdata_decode(&r->index, (const void *)(r->bytes + r->queue[given].at), &record))
            r->take(r->context, &record);
    r->queued -= given;
    memmove(r->queue, r->queue + given, r->queued * sizeof *r->queue);
}

static bool enqueue(struct perfdata_reader *r, const struct perf_event_header *header,
                    struct error *err)
{
    struct perf_record record;

    if (!perfdata_decode(&r->index, header, &record))
        return damaged(r, "a record is damaged", err);
    if (r->queued == r->queue_room)
        r->queue = memory_checked(
            reallocarray(r->queue, r->queue_room = 2 * r->queued + 1024, sizeof *r->queue));
    r->queue[r->queued++] = (struct queued){record.time_ns, r->parsed};
    r->latest_ns = MAX(r->latest_ns, record.time_ns);
    return true;
}

static bool take_record(struct perfdata_reader *r, const struct perf_event_header *header,
                        struct error *err)
{
    const char *body = (const char *)(header + 1);
    const size_t size = header->size - sizeof *header;
    const size_t attr_bytes = word_at(body, size, offsetof(struct perf_event_attr, size));
    const uint64_t *words = (const uint64_t *)body;

    if (header->type == PERFDATA_FINISHED_ROUND) {
        /*
         * Each ring has been emptied since the round before, so nothing older than that can follow.
         */
        give_until(r, r->safe_ns);
        r->safe_ns = r->latest_ns;
    } else if (header->type == PERFDATA_ATTR) {
        return attr_bytes > size
                   ? damaged(r, "an event is damaged", err)
                   : add_stream(r, body, attr_bytes, body + attr_bytes, size - attr_bytes, err);
    } else if (header->type == PERFDATA_EVENT_UPDATE && size > 16 &&
               words[0] == PERFDATA_NAME_UPDATE) {
        struct recorded_stream *stream = pairs_find(&r->index.ids, words[1], 0);

        if (stream)
            set_label(r, stream, body + 16, size - 16);
    } else if (header->type == PERFDATA_COMPRESSED || header->type == PERFDATA_COMPRESSED2) {
        return unsupported(r, "compressed records (-z)", err);
    } else if (header->type == PERFDATA_AUXTRACE || header->type == PERFDATA_TRACING_DATA) {
        return unsupported(
            r, header->type == PERFDATA_AUXTRACE ? "a hardware trace" : "tracing data in a pipe",
            err);
    } else if (header->type && header->type < PERF_RECORD_MAX) {
        return header->size % 8 ? damaged(r, "a record is damaged", err) : enqueue(r, header, err);
    } else {
        r->unknown += header->type < PERFDATA_ATTR || header->type > PERFDATA_FINISHED_INIT;
    }
    return true;
}

static bool take_records(struct perfdata_reader *r, struct error *err)
{
    /* perf leaves the size 0 if it is killed. The data then goes to the end. */
    const uint64_t end =
        r->header.data.size ? r->header.data.offset + r->header.data.size : UINT64_MAX;

    while (r->position < end && r->size - r->parsed >= sizeof(struct perf_event_header)) {
        const struct perf_event_header *header = (const void *)(r->bytes + r->parsed);
        const size_t size = header->size;

        if (size < sizeof *header)
            return damaged(r, "a record is damaged", err);
        if (size > r->size - r->parsed)
            return true;
        if (!take_record(r, header, err))
            return false;
        consume(r, size);
        /* Some of perf's own records have odd sizes. What follows is moved back into line. */
        memmove(r->bytes + r->parsed - size % 8, r->bytes + r->parsed,
                size % 8 ? r->size - r->parsed : 0);
        r->parsed -= size % 8;
        r->size -= size % 8;
    }
    r->stage = r->position < end ? AT_DATA : AT_END;
    return true;
}

static void make_room(struct perfdata_reader *r)
{
    size_t spent = r->parsed;

    if (r->size + CHUNK_BYTES <= r->room)
        return;
    for (size_t i = 0; i < r->queued; i++)
        spent = MIN(spent, r->queue[i].at);
    for (size_t i = 0; i < r->queued; i++)
        r->queue[i].at -= spent;
    if (spent)
        memmove(r->bytes, r->bytes + spent, r->size - spent);
    r->size -= spent;
    r->parsed -= spent;
    if (2 * r->size + CHUNK_BYTES > r->room)
        r->bytes = memory_checked(realloc(r->bytes, r->room = 2 * r->size + CHUNK_BYTES));
}

enum perfdata_progress perfdata_read(struct perfdata_reader *r, int fd, struct error *err)
{
    make_room(r);

    const ssize_t got = read(fd, r->bytes + r->size, CHUNK_BYTES);
    bool ok =
        got >= 0 || errno == EINTR ||
        FAIL(err, STATUS_FAILED, "cannot read %s: %s. Check the path", r->name, strerror(errno));

    r->size += got > 0 ? (size_t)got : 0;
    ok = ok && (r->stage != AT_HEADER || take_header(r, err)) &&
         (r->stage != AT_ATTRS || take_attrs(r, fd, err)) &&
         (r->stage != AT_DATA || take_records(r, err));
    if (ok && got && r->stage != AT_END)
        return PERFDATA_MORE;
    if (ok && !r->size && !r->position)
        ok = FAIL(err, STATUS_BAD_DATA, "%s: it is empty. Make a recording with --record", r->name);
    if (ok && r->stage != AT_END &&
        (r->stage != AT_DATA || r->parsed < r->size || r->header.data.size))
        ok = damaged(r, "it is cut short", err);
    give_until(r, UINT64_MAX);
    return ok ? PERFDATA_DONE : PERFDATA_FAILED;
}

void perfdata_reader_free(struct perfdata_reader *r)
{
    free(r->bytes);
    free(r->queue);
}
