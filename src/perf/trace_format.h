/* Where the fields lie in a tracepoint's records, which differs from kernel to kernel. */
#pragma once

#include <stdint.h>

#include "base/text.h"

struct trace_field {
    size_t offset, size;
    bool is_indirect; /* it holds the place of its text, and not the text */
};

struct trace_format {
    uint64_t id; /* for perf_event_open; each record begins with it too */
    struct trace_field *fields;
};

/* `tracepoint` is like "sched/sched_switch". The fields come in the order of their `names`. */
bool trace_format_read(struct arena *arena, const char *tracepoint, struct strings names,
                       struct trace_format *format, struct error *err);
