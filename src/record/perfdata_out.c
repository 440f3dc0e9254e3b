#include "record/perfdata_out.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/process.h"
#include "perf/abi.h"

#define PUT(out, type, ...) fwrite(&(type){__VA_ARGS__}, sizeof(type), 1, out)

/* What ends each record that is not a sample. */
struct trailer {
    uint32_t pid, tid;
    uint64_t time_ns, cpu, id;
};

static size_t padded_size(const char *text)
{
    return (strlen(text) + 8) & ~(size_t)7;
}

static void put_padded(FILE *out, const char *text)
{
    fputs(text, out);
    fwrite((const char[8]){0}, 1, padded_size(text) - strlen(text), out);
}

static void put_attr(FILE *out, struct perf_event_attr attr)
{
    char bytes[PERFDATA_ATTR_BYTES] = {0};

    attr.size = PERFDATA_ATTR_BYTES;
    attr.read_format = 0;
    fwrite(memcpy(bytes, &attr, sizeof attr < sizeof bytes ? sizeof attr : sizeof bytes), 1,
           sizeof bytes, out);
}

static void put_header(FILE *out, uint32_t type, size_t body_bytes)
{
    PUT(out, struct perf_event_header, type, 0,
        (uint16_t)(sizeof(struct perf_event_header) + body_bytes));
}

static void put_file_prologue(FILE *out, struct perfdata_writer *writer)
{
    const uint64_t entry_bytes = PERFDATA_ATTR_BYTES + sizeof(struct perfdata_section);
    const uint64_t attrs = sizeof writer->header + writer->count * sizeof(uint64_t);

    writer->header = (struct perfdata_header){.size = sizeof writer->header,
                                              .attr_size = entry_bytes,
                                              .attrs = {attrs, writer->count * entry_bytes},
                                              .data = {attrs + writer->count * entry_bytes, 0}};
    memcpy(writer->header.magic, PERFDATA_MAGIC, sizeof writer->header.magic);
    fwrite(&writer->header, sizeof writer->header, 1, out);
    for (size_t i = 0; i < writer->count; i++)
        PUT(out, uint64_t, i + 1);
    for (size_t i = 0; i < writer->count; i++) {
        put_attr(out, writer->streams[i].attr);
        PUT(out, struct perfdata_section, sizeof writer->header + i * sizeof(uint64_t),
            sizeof(uint64_t));
    }
}

static void put_pipe_prologue(FILE *out, const struct perfdata_writer *writer)
{
    fputs(PERFDATA_MAGIC, out);
    PUT(out, uint64_t, PERFDATA_PIPE_HEADER_BYTES);
    for (size_t i = 0; i < writer->count; i++) {
        put_header(out, PERFDATA_ATTR, PERFDATA_ATTR_BYTES + sizeof(uint64_t));
        put_attr(out, writer->streams[i].attr);
        PUT(out, uint64_t, i + 1);
    }
}

bool perfdata_begin(struct perfdata_writer *writer)
{
    SCOPED_BUFFER(prologue);
    SCOPED_BUFFER(labels);
    struct stat info;

    writer->piped |= fstat(writer->fd, &info) != 0 || !S_ISREG(info.st_mode);
    if (writer->piped)
        put_pipe_prologue(prologue.stream, writer);
    else
        put_file_prologue(prologue.stream, writer);
    /* The labels go into the data too, so that a recording that is cut short has them. */
    for (size_t i = 0; i < writer->count; i++) {
        put_header(labels.stream, PERFDATA_EVENT_UPDATE,
                   2 * sizeof(uint64_t) + padded_size(writer->streams[i].label));
        PUT(labels.stream, uint64_t, PERFDATA_NAME_UPDATE);
        PUT(labels.stream, uint64_t, i + 1);
        put_padded(labels.stream, writer->streams[i].label);
    }
    buffer_end(&prologue);
    buffer_end(&labels);
    return (writer->piped || ftruncate(writer->fd, 0) == 0) &&
           fd_write_all(writer->fd, prologue.bytes, prologue.size) &&
           perfdata_append(writer, labels.bytes, labels.size);
}

static bool rewrite_header(const struct perfdata_writer *writer)
{
    return writer->piped ||
           pwrite(writer->fd, &writer->header, sizeof writer->header, 0) == sizeof writer->header;
}

bool perfdata_append(struct perfdata_writer *writer, const void *records, size_t size)
{
    const size_t most = writer->piped ? 16384 : size;

    for (size_t done = 0; done < size; done += most, writer->writes++)
        if (!fd_write_all(writer->fd, (const char *)records + done, MIN(most, size - done)))
            return false;
    writer->header.data.size += size;
    return rewrite_header(writer);
}

bool perfdata_finish(struct perfdata_writer *writer)
{
    SCOPED_BUFFER(feature);

    if (writer->piped)
        return true;
    PUT(feature.stream, uint32_t, (uint32_t)writer->count);
    PUT(feature.stream, uint32_t, PERFDATA_ATTR_BYTES);
    for (size_t i = 0; i < writer->count; i++) {
        put_attr(feature.stream, writer->streams[i].attr);
        PUT(feature.stream, uint32_t, 1);
        PUT(feature.stream, uint32_t, (uint32_t)padded_size(writer->streams[i].label));
        put_padded(feature.stream, writer->streams[i].label);
        PUT(feature.stream, uint64_t, i + 1);
    }
    buffer_end(&feature);

    const struct perfdata_section section = {
        writer->header.data.offset + writer->header.data.size + sizeof section, feature.size};
    writer->header.features[0] = 1 << FEATURE_EVENT_DESC;
    return fd_write_all(writer->fd, &section, sizeof section) &&
           fd_write_all(writer->fd, feature.bytes, feature.size) && rewrite_header(writer);
}

static void put_mapping(FILE *out, struct perfdata_mmap2 mapping, struct build_id id,
                        const char *path)
{
    mapping.header.misc |= id.size ? MISC_MMAP_BUILD_ID : 0;
    mapping.build_id_size = id.size;
    memcpy(mapping.build_id, id.bytes, sizeof id.bytes);
    mapping.header.type = PERF_RECORD_MMAP2;
    mapping.header.size = (uint16_t)(sizeof mapping + padded_size(path) + sizeof(struct trailer));
    mapping.protection = PROT_READ | PROT_EXEC;
    fwrite(&mapping, sizeof mapping, 1, out);
    put_padded(out, path);
    PUT(out, struct trailer, .id = 1);
}

void perfdata_describe_kernel(FILE *out)
{
    const uint64_t text = kernel_text_address();
    const struct perfdata_mmap2 mapping = {
        .header.misc = PERF_RECORD_MISC_KERNEL,
        .pid = UINT32_MAX,
        .start = text,
        .length = text ? UINT64_MAX - text : 0,
        .offset = text,
    };

    put_mapping(out, mapping, kernel_build_id(), KERNEL_MAPPING "_text");
}

/* A line of /proc/PID/maps: "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void describe_mapping(FILE *out, uint32_t pid, const char *task, const char *line)
{
    SCOPED_ARENA(scratch);
    struct perfdata_mmap2 mapping = {.header.misc = PERF_RECORD_MISC_USER, .pid = pid, .tid = pid};
    char *next;

    mapping.start = strtoull(line, &next, 16);
    if (*next != '-')
        return;
    mapping.length = strtoull(next + 1, &next, 16) - mapping.start;
    if (strlen(next) < sizeof " r-xp" || next[3] != 'x')
        return;
    mapping.offset = strtoull(next + strlen(" r-xp"), &next, 16);
    next += strcspn(next, "/[");
    put_mapping(out, mapping,
                *next == '/' ? file_build_id(arena_printf(&scratch, "%s/root%s", task, next))
                             : (struct build_id){0},
                *next ? next : "//anon");
}

void perfdata_describe_process(FILE *out, pid_t pid)
{
    SCOPED_ARENA(scratch);
    const struct pids tids = process_threads(&scratch, pid);
    /* A first thread that has exited shows no mappings. */
    const char *task = arena_printf(&scratch, "/proc/%d/task/%d", pid, process_live_thread(pid));
    size_t size;
    const char *maps =
        file_read(&scratch, path_join(&scratch, task, "maps"), (size_t)64 << 20, &size);
    const struct strings lines = strings_split(&scratch, maps ? maps : "", '\n');

    for (size_t i = 0; i < tids.count; i++) {
        struct process thread;

        if (!process_read_thread(pid, tids.at[i], &thread))
            continue;
        thread.command[15] = '\0';
        put_header(out, PERF_RECORD_COMM,
                   2 * sizeof(uint32_t) + padded_size(thread.command) + sizeof(struct trailer));
        PUT(out, uint32_t, (uint32_t)pid);
        PUT(out, uint32_t, (uint32_t)tids.at[i]);
        put_padded(out, thread.command);
        PUT(out, struct trailer, .id = 1);
    }
    for (size_t i = 0; i < lines.count; i++)
        describe_mapping(out, (uint32_t)pid, task, lines.at[i]);
}

void perfdata_describe_loss(FILE *out, uint64_t count)
{
    put_header(out, PERF_RECORD_LOST, 2 * sizeof(uint64_t) + sizeof(struct trailer));
    PUT(out, uint64_t, 1);
    PUT(out, uint64_t, count);
    PUT(out, struct trailer, .time_ns = (uint64_t)clock_now(), .id = 1);
}

void perfdata_end_round(FILE *out)
{
    put_header(out, PERFDATA_FINISHED_ROUND, 0);
}
