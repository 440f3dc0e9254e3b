/* Events that sample. */
#pragma once

#include "base/cpuset.h"
#include "perf/ring.h"

enum call_graph {
    CALLS_NONE,
    CALLS_FRAME_POINTERS,
    CALLS_DWARF
};

struct sampling {
    const char *destination;    /* NULL: nothing is sampled */
    struct events events;       /* none: cycles, or else cpu-clock */
    uint64_t frequency, period; /* at most one is not 0 */
    uint64_t precision;
    enum call_graph call_graph;
};

struct sampled_event {
    const char *name;
    struct perf_event_attr attr;
};

/* Tries each event on `target`. The first also carries the records of names and mappings. */
bool sampling_probe(struct arena *arena, const struct sampling *sampling, struct target target,
                    struct sampled_event **events, size_t *count, struct error *err);

/* Sends the event's records to the ring, and gives its ID. -1 with errno on failure. */
int sampling_open(struct perf_event_attr attr, struct target target, const struct ring *ring,
                  uint64_t *id);

/* How many records the kernel has dropped for it; 0 before Linux 6.0, which does not say. */
uint64_t sampling_lost(int fd);

bool sampling_counts_losses(const struct perf_event_attr *attr);
