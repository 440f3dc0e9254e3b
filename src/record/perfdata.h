/* The layout of perf.data, as perf 6.1 reads and writes it. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "machine/image.h"

#define PERFDATA_MAGIC "PERFILE2"
#define KERNEL_MAPPING "[kernel.kallsyms]"

enum {
    PERFDATA_PIPE_HEADER_BYTES = 16,
    PERFDATA_ATTR_BYTES = 128, /* older versions of perf refuse a file with more */
    PERFDATA_NAME_UPDATE = 2,
};

enum perfdata_record {
    PERFDATA_ATTR = 64,
    PERFDATA_TRACING_DATA = 66,
    PERFDATA_BUILD_ID = 67,
    PERFDATA_FINISHED_ROUND = 68,
    PERFDATA_AUXTRACE = 71,
    PERFDATA_EVENT_UPDATE = 78,
    PERFDATA_FEATURE = 80,
    PERFDATA_COMPRESSED = 81,
    PERFDATA_FINISHED_INIT = 82,
    PERFDATA_COMPRESSED2 = 83,
};

enum perfdata_feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_RELEASE = 4,
    FEATURE_EVENT_DESC = 12,
    FEATURE_DIRECTORY = 24
};

struct perfdata_section {
    uint64_t offset, size;
};

struct perfdata_header {
    char magic[8];
    uint64_t size, attr_size;
    struct perfdata_section attrs, data, unused;
    uint64_t features[4];
};

struct perfdata_mmap2 {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    uint8_t build_id_size, reserved[3], build_id[20]; /* or the device and inode */
    uint32_t protection, flags;
};

struct recorded_stream {
    const char *workload; /* NULL if perfgroup did not write it */
    const char *event;
    struct perf_event_attr attr;
    size_t index;
};

/* The counters that a sample has read, as with {a,b}:S. */
struct sampled_counts {
    const uint64_t *values;
    uint64_t count;
    uint32_t stride, id_offset; /* in words; the second is 0 if there are none */
};

struct branch_entry {
    uint64_t from, to, flags;
};

/* The fields that its type has. Its pointers hold during the call. */
struct perf_record {
    uint32_t type;
    uint16_t misc;
    const struct recorded_stream *stream;
    uint64_t time_ns;
    uint32_t pid, tid, parent, cpu; /* `cpu` is UINT32_MAX if it was not recorded */
    uint64_t address;               /* of a sample, or the start of a mapping */
    uint64_t amount; /* a sample's period, a mapping's length, or how many were lost */
    uint64_t offset;
    const char *name;
    struct build_id build_id;
    const uint64_t *chain, *registers;
    const char *stack;
    const struct branch_entry *calls; /* innermost first, where the CPU has kept the stack (LBR) */
    uint64_t chain_length, stack_bytes, call_count;
    struct sampled_counts counts;
};
