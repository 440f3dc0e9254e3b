/* Events that sample. */
#pragma once

#include "base/cpuset.h"
#include "base/warning.h"
#include "perf/open.h"
#include "perf/pmu.h"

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
    struct pmus *pmus;
};

struct sampled_event {
    const struct event *event;
    struct perf_event_attr attr;
};

/* Those that will be tried first; none without a destination. */
struct events sampling_events(const struct sampling *sampling);

/* Tries each event on `target`. The first also carries the records of names and mappings. */
bool sampling_probe(struct arena *arena, const struct sampling *sampling, struct perf_target target,
                    struct sampled_event **events, size_t *count, struct warnings *notes,
                    struct error *err);

/* Fits `attr` to the kind of core that `cpu` has. Gives NULL, or why the event is not to be had
 * there. */
const char *sampling_bind(struct arena *arena, const struct sampling *sampling,
                          const struct event *event, uint32_t cpu, struct perf_event_attr *attr);

/* Sends the event's records to the ring, and gives its ID. -1 with errno on failure. */
int sampling_open(struct perf_event_attr attr, struct perf_target target, int ring_fd,
                  uint64_t *id);

/* How many records the kernel has dropped for it; 0 before Linux 6.0, which does not say. */
uint64_t sampling_lost(int fd);

bool sampling_counts_losses(const struct perf_event_attr *attr);
