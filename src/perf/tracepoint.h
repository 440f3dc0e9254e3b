/* The kernel's tracepoints, by their names in tracefs. */
#pragma once

#include "perf/event.h"
#include "perf/listing.h"

/* Whether this user can look tracepoints up at all. */
bool tracepoints_visible(void);

/* Appends those that match "SUBSYSTEM:NAME", where both halves may have wildcards. */
void tracepoints_find(struct arena *arena, const char *pattern, struct events *events);

/* The kernel's description of the records of "SUBSYSTEM/NAME"; or NULL. */
const char *tracepoint_describe(struct arena *arena, const char *name);

void tracepoints_list(struct arena *arena, struct listing *listing);
