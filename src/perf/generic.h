/* The events that every PMU names alike, in perf's spelling and in the classic one. */
#pragma once

#include "perf/event.h"
#include "perf/listing.h"

/* cycles, page-faults, L1-dcache-load-misses, r1a8, duration_time. */
bool generic_find(const char *name, struct event *event);
void generic_list(struct arena *arena, struct listing *listing);

/* sw:page_faults, hw:cpu_cycles, hwc:l1d:r:m, raw:0xc0. */
bool classic_spelling(const char *name);
bool classic_find(const char *name, struct event *event, struct error *err);
void classic_list(struct arena *arena, struct listing *listing);
