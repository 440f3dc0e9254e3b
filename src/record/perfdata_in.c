#include "record/perfdata_in.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"

#define MOST_HEADER_BYTES ((size_t)64 << 20)
#define CHUNK_BYTES ((size_t)256 << 10)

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

static void add_stream(struct perfdata_reader *r, const char *attr, size_t attr_bytes,
                       const char *ids, size_t id_bytes)
{
    struct recorded_stream *stream = NEW(r->arena, struct recorded_stream);

    memcpy(&stream->attr, attr, MIN(attr_bytes, sizeof stream->attr));
    stream->index = r->index.stream_count;
    stream->event =
        arena_printf(r->arena, "event %u:0x%llx", stream->attr.type, stream->attr.config);
    for (size_t at = 0; at + sizeof(uint64_t) <= id_bytes; at += sizeof(uint64_t)) {
        uint64_t id;

        *map_pointer(r->arena, &r->index.ids,
                     NUMBER_KEY(*(uint64_t *)memcpy(&id, ids + at, sizeof id))) = stream;
    }
    APPEND(r->arena, r->index.streams, r->index.stream_count, stream);
    r->unordered |= stream->attr.write_backward;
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

static void take_release(struct perfdata_reader *r, const char *bytes, size_t size)
{
    if (size > sizeof(uint32_t))
        r->index.release =
            arena_strndup(r->arena, bytes + sizeof(uint32_t), size - sizeof(uint32_t));
}

/* Each entry is a record's header, a process, 24 bytes for the ID and its size, and a path. */
static void take_build_ids(struct perfdata_reader *r, const char *bytes, size_t size)
{
    enum {
        ID_AT = 12,
        SIZE_AT = 32,
        PATH_AT = 36,
        HAS_SIZE = 1 << 15
    };
    struct perf_event_header header;

    for (size_t at = 0; at + PATH_AT < size; at += header.size) {
        struct build_id *id = NEW(r->arena, struct build_id);

        memcpy(&header, bytes + at, sizeof header);
        if (header.size <= PATH_AT || at + header.size > size)
            return;
        id->size = header.misc & HAS_SIZE ? MIN((uint8_t)bytes[at + SIZE_AT], sizeof id->bytes)
                                          : sizeof id->bytes;
        memcpy(id->bytes, bytes + at + ID_AT, id->size);
        *map_pointer(
            r->arena, &r->index.build_ids,
            text_key(arena_strndup(r->arena, bytes + at + PATH_AT, header.size - PATH_AT))) = id;
    }
}

/* In a file they follow the data. A pipe has records for them. */
static void take_feature(struct perfdata_reader *r, int fd, enum perfdata_feature feature,
                         void (*take)(struct perfdata_reader *, const char *, size_t))
{
    SCOPED_ARENA(scratch);
    const uint64_t bit = UINT64_C(1) << feature;
    struct perfdata_section section;
    const uint64_t entry =
        r->header.data.offset + r->header.data.size +
        sizeof section * (uint64_t)__builtin_popcountll(r->header.features[0] & (bit - 1));

    if (!(r->header.features[0] & bit))
        return;

    char *bytes = pread(fd, &section, sizeof section, (off_t)entry) == sizeof section &&
                          section.size <= MOST_HEADER_BYTES
                      ? NEW_ARRAY(&scratch, char, (size_t)section.size)
                      : NULL;
    if (bytes &&
        pread(fd, bytes, (size_t)section.size, (off_t)section.offset) == (ssize_t)section.size)
        take(r, bytes, (size_t)section.size);
    else
        r->flaw =
            "the names of its events and its build IDs, at its end, cannot be read. Is it cut "
            "short, or was it piped in?";
}

static bool lies_within(struct perfdata_section section, uint64_t size)
{
    return section.offset <= size && section.size <= size - section.offset;
}

static void consume(struct perfdata_reader *r, size_t bytes)
{
    r->read.parsed += bytes;
    r->position += bytes;
}

static bool take_attrs(struct perfdata_reader *r, int fd, struct error *err)
{
    const struct perfdata_header *h = &r->header;
    struct perfdata_section ids;

    if (h->data.offset > MOST_HEADER_BYTES || h->data.offset % 8 ||
        !lies_within(h->attrs, h->data.offset) || h->attr_size < PERF_ATTR_SIZE_VER0 + sizeof ids)
        return damaged(r, "the header is damaged", err);
    if (h->features[0] & UINT64_C(1) << FEATURE_DIRECTORY && !r->in_folder)
        return FAIL(err, STATUS_BAD_DATA,
                    "%s: it is one of several files (--threads). Give their folder", r->name);
    if (r->read.size < h->data.offset)
        return true;
    for (uint64_t at = 0; h->attr_size <= h->attrs.size - at; at += h->attr_size) {
        const char *entry = r->read.at + h->attrs.offset + at;

        memcpy(&ids, entry + h->attr_size - sizeof ids, sizeof ids);
        if (!lies_within(ids, h->data.offset))
            return damaged(r, "the list of events is damaged", err);
        add_stream(r, entry, (size_t)h->attr_size - sizeof ids, r->read.at + ids.offset,
                   (size_t)ids.size);
    }
    if (h->data.size) {
        take_feature(r, fd, FEATURE_EVENT_DESC, take_descriptions);
        take_feature(r, fd, FEATURE_BUILD_ID, take_build_ids);
        take_feature(r, fd, FEATURE_RELEASE, take_release);
    } else {
        r->flaw = "its recorder still runs, or was killed, so its last samples may be missing";
    }
    consume(r, (size_t)h->data.offset);
    r->stage = AT_DATA;
    return true;
}

static bool take_header(struct perfdata_reader *r, struct error *err)
{
    if (r->read.size < PERFDATA_PIPE_HEADER_BYTES)
        return true;
    memcpy(&r->header, r->read.at, PERFDATA_PIPE_HEADER_BYTES);
    if (memcmp(r->read.at, "2ELIFREP", 8) == 0)
        return unsupported(r, "the other byte order", err);
    if (memcmp(r->read.at, "PERFFILE", 8) == 0 ||
        (memcmp(r->read.at, PERFDATA_MAGIC, 7) == 0 && r->read.at[7] != '2'))
        return unsupported(r, "another version of the format than 2", err);
    if (memcmp(r->read.at, PERFDATA_MAGIC, 8) != 0)
        return FAIL(err, STATUS_BAD_DATA, "%s: it is no recording. Make one with --record",
                    r->name);
    if (r->header.size == PERFDATA_PIPE_HEADER_BYTES) {
        consume(r, PERFDATA_PIPE_HEADER_BYTES);
        r->stage = AT_DATA;
    } else if (r->read.size >= sizeof r->header) {
        memcpy(&r->header, r->read.at, sizeof r->header);
        r->stage = AT_ATTRS;
    }
    return true;
}

static uint64_t long_at(const char *bytes, size_t size, size_t at)
{
    uint64_t word = 0;

    return at + sizeof word <= size ? *(uint64_t *)memcpy(&word, bytes + at, sizeof word) : 0;
}

static bool is_compressed(uint32_t type)
{
    return type == PERFDATA_COMPRESSED || type == PERFDATA_COMPRESSED2;
}

/* One of perf's own, which are not the kernel's. */
static bool take_own_record(struct perfdata_reader *r, struct perf_event_header header,
                            const char *record, struct error *err)
{
    const char *body = record + sizeof header;
    const size_t size = header.size - sizeof header;
    const size_t attr_bytes = word_at(body, size, offsetof(struct perf_event_attr, size));
    const uint64_t first = long_at(body, size, 0);
    struct recorded_stream *stream =
        map_find_pointer(&r->index.ids, NUMBER_KEY(long_at(body, size, 8)));

    switch (header.type) {
    case PERFDATA_FINISHED_ROUND:
        if (!r->unordered)
            perfdata_queue_end_round(&r->queue);
        break;
    case PERFDATA_ATTR:
        if (attr_bytes > size)
            return damaged(r, "an event is damaged", err);
        add_stream(r, body, attr_bytes, body + attr_bytes, size - attr_bytes);
        break;
    case PERFDATA_EVENT_UPDATE:
        if (size > 16 && first == PERFDATA_NAME_UPDATE && stream)
            set_label(r, stream, body + 16, size - 16);
        break;
    case PERFDATA_FEATURE:
        if (first == FEATURE_EVENT_DESC)
            take_descriptions(r, body + 8, size - 8);
        else if (first == FEATURE_RELEASE)
            take_release(r, body + 8, size - 8);
        break;
    case PERFDATA_BUILD_ID:
        take_build_ids(r, record, header.size);
        break;
    case PERFDATA_AUXTRACE:
        r->has_trace = true;
        r->skip = first;
        break;
    case PERFDATA_TRACING_DATA:
        r->skip = roundup((uint64_t)word_at(body, size, 0), UINT64_C(8));
        break;
    default:
        r->unknown += header.type < PERFDATA_ATTR || header.type > PERFDATA_FINISHED_INIT;
    }
    return true;
}

static bool take_record(struct perfdata_reader *r, struct perf_event_header header,
                        const char *record, struct error *err)
{
    if (header.size < sizeof header || is_compressed(header.type))
        return damaged(r, "a record is damaged", err);
    if (!header.type || header.type >= PERFDATA_ATTR)
        return take_own_record(r, header, record, err);
    r->unknown += header.type >= PERF_RECORD_MAX;
    return header.type >= PERF_RECORD_MAX || perfdata_queue_add(&r->queue, record, header.size) ||
           damaged(r, "a record is damaged", err);
}

/* False if the next has yet to come in whole. */
static bool peek(const struct perfdata_bytes *bytes, struct perf_event_header *header)
{
    if (bytes->size - bytes->parsed < sizeof *header)
        return false;
    memcpy(header, bytes->at + bytes->parsed, sizeof *header);
    return header->size <= bytes->size - bytes->parsed;
}

static void make_room(struct perfdata_bytes *bytes)
{
    if (bytes->parsed)
        memmove(bytes->at, bytes->at + bytes->parsed, bytes->size -= bytes->parsed);
    bytes->parsed = 0;
    if (bytes->size + CHUNK_BYTES > bytes->room)
        bytes->at = memory_checked(realloc(bytes->at, bytes->room = 2 * bytes->size + CHUNK_BYTES));
}

static bool too_large(const struct perfdata_reader *r, struct error *err)
{
    return FAIL(err, STATUS_BAD_DATA,
                "%s: at offset %" PRIu64 ", it unpacks to over %d MiB in one record, or %d MiB in "
                "one round. Record with a smaller -m, or without -z",
                r->name, r->position, PERFDATA_MOST_UNPACKED_MIB, PERFDATA_MOST_WAITING_MIB);
}

/* All of a file's compressed records are one stream, and a record in it may straddle two. */
static bool take_compressed(struct perfdata_reader *r, struct perf_event_header outer,
                            const char *record, struct error *err)
{
    struct perfdata_bytes *bytes = &r->unpacked;
    const size_t lead = sizeof outer + (outer.type == PERFDATA_COMPRESSED2 ? sizeof(uint64_t) : 0);
    const uint64_t size =
        lead > sizeof outer ? long_at(record, outer.size, sizeof outer) : outer.size - lead;
    struct zstd_step step = {record + lead, (size_t)size, NULL, CHUNK_BYTES, CHUNK_BYTES};
    struct perf_event_header header;

    if (outer.size < lead || size > outer.size - lead)
        return damaged(r, "a compressed record is damaged", err);
    for (size_t total = 0; step.in_size || step.made == step.room; total += step.made) {
        if (total >> 20 >= PERFDATA_MOST_UNPACKED_MIB ||
            r->queue.size >> 20 >= PERFDATA_MOST_WAITING_MIB)
            return too_large(r, err);
        make_room(bytes);
        step.out = bytes->at + bytes->size;
        if (!zstd_unpack(&r->zstd, &step, err))
            return err->status == STATUS_BAD_DATA &&
                   damaged(r, "a compressed record is damaged", err);
        for (bytes->size += step.made; peek(bytes, &header); bytes->parsed += header.size)
            if (!take_record(r, header, bytes->at + bytes->parsed, err))
                return false;
    }
    return true;
}

static bool take_records(struct perfdata_reader *r, struct error *err)
{
    /* perf leaves the size 0 if it is killed. The data then goes to the end. */
    const uint64_t end =
        r->header.data.size ? r->header.data.offset + r->header.data.size : UINT64_MAX;
    struct perf_event_header header;

    for (;;) {
        const size_t skipped = (size_t)MIN(r->skip, r->read.size - r->read.parsed);

        consume(r, skipped);
        r->skip -= skipped;
        if (r->position >= end || !peek(&r->read, &header))
            break;
        if (!(is_compressed(header.type) ? take_compressed : take_record)(
                r, header, r->read.at + r->read.parsed, err))
            return false;
        consume(r, header.size);
    }
    r->stage = r->position < end ? AT_DATA : AT_END;
    return true;
}

static bool check_whole(const struct perfdata_reader *r, struct error *err)
{
    if (r->stage == AT_HEADER && !r->read.size)
        return FAIL(err, STATUS_BAD_DATA, "%s: it is empty. Make a recording with --record",
                    r->name);
    return ((r->stage == AT_END ||
             (r->stage == AT_DATA && r->read.parsed == r->read.size && !r->header.data.size)) &&
            !r->skip && r->unpacked.parsed == r->unpacked.size) ||
           damaged(r, "it is cut short", err);
}

enum perfdata_progress perfdata_read(struct perfdata_reader *r, int fd, struct error *err)
{
    make_room(&r->read);

    const ssize_t got = read(fd, r->read.at + r->read.size, CHUNK_BYTES);
    bool ok =
        got >= 0 || errno == EINTR ||
        FAIL(err, STATUS_FAILED, "cannot read %s: %s. Check the path", r->name, strerror(errno));

    r->read.size += got > 0 ? (size_t)got : 0;
    ok = ok && (r->stage != AT_HEADER || take_header(r, err)) &&
         (r->stage != AT_ATTRS || take_attrs(r, fd, err)) &&
         (r->stage != AT_DATA || take_records(r, err));
    if (ok && got && r->stage != AT_END)
        return PERFDATA_MORE;
    ok = ok && check_whole(r, err);
    if (!ok || !r->in_folder)
        perfdata_queue_flush(&r->queue);
    return ok ? PERFDATA_DONE : PERFDATA_FAILED;
}

static bool read_to_end(struct perfdata_reader *r, int fd, struct error *err)
{
    enum perfdata_progress progress;

    while ((progress = perfdata_read(r, fd, err)) == PERFDATA_MORE)
        continue;
    return progress == PERFDATA_DONE;
}

/* The file "data" has the header. Each of the others has only the records of some CPUs. */
static bool read_part(struct perfdata_reader *r, int folder, const char *path, struct error *err)
{
    SCOPED_FD fd = openat(folder, basename(path), O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return FAIL(
            err, STATUS_FAILED,
            "cannot read '%s': %s. Give a recording, or a whole folder that perf record made", path,
            strerror(errno));
    if (r->stage != AT_HEADER) {
        r->stage = AT_DATA;
        r->header.data = (struct perfdata_section){0};
        r->read.size = r->read.parsed = 0;
        r->position = 0;
        zstd_close(&r->zstd);
    }
    r->name = path;
    return read_to_end(r, fd, err);
}

bool perfdata_read_all(struct perfdata_reader *r, int fd, struct error *err)
{
    const char *folder = r->name;
    struct stat info;

    if (fstat(fd, &info) != 0 || !S_ISDIR(info.st_mode))
        return read_to_end(r, fd, err);

    const struct strings names = file_list(r->arena, "/proc/self/fd/%d", fd);
    r->in_folder = r->unordered = true;

    /* They are numbered from 0, so a gap is found as a file that cannot be read. */
    bool ok = read_part(r, fd, path_join(r->arena, folder, "data"), err);
    for (size_t i = 0, part = 0; ok && i < names.count; i++) {
        const char *number = after_prefix(names.at[i], "data.");

        if (number && *number && !number[strspn(number, "0123456789")])
            ok = read_part(r, fd, arena_printf(r->arena, "%s/data.%zu", folder, part++), err);
    }
    r->name = folder;
    perfdata_queue_flush(&r->queue);
    return ok;
}

void perfdata_reader_free(struct perfdata_reader *r)
{
    free(r->read.at);
    free(r->unpacked.at);
    zstd_close(&r->zstd);
    perfdata_queue_free(&r->queue);
}
