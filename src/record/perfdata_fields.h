/* The fields of one of the kernel's records. Nothing is trusted: false means that it is damaged. */
#pragma once

#include "record/perfdata_in.h"

/* `header` is aligned, and its `size` bytes are there. */
bool perfdata_decode(struct perfdata_reader *reader, const struct perf_event_header *header,
                     struct perf_record *record);

/* What in this event's samples is not supported, or NULL. */
const char *perfdata_unsupported(const struct perf_event_attr *attr);
