/* The layout of perf.data, as perf 6.1 reads and writes it. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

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
    PERFDATA_COMPRESSED = 81,
    PERFDATA_FINISHED_INIT = 82,
    PERFDATA_COMPRESSED2 = 83,
};

enum perfdata_feature {
    FEATURE_BUILD_ID = 2,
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
