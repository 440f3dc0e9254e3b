/*
 * What the kernel's interface has gained since Linux 4.18, whose headers perfgroup must build with.
 */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    CAPABILITY_PERFMON = 38,       /* 5.8 */
    MISC_MMAP_BUILD_ID = 1 << 14,  /* 5.12 */
    PMU_TYPE_SHIFT = 32,           /* 5.13: a generic event names its PMU above this bit */
    SOFTWARE_CGROUP_SWITCHES = 11, /* 5.13 */
    FORMAT_LOST = 1 << 4,          /* 6.0 */
};

/* The flag `build_id`, of 5.12. The flags are one word of bit fields, after `read_format`. */
static inline void attr_ask_build_ids(struct perf_event_attr *attr)
{
    char *place = (char *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t);
    uint64_t flags;

    memcpy(&flags, place, sizeof flags);
    flags |= UINT64_C(1) << (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 34 : 63 - 34);
    memcpy(place, &flags, sizeof flags);
}
