/* Packs events into as few groups as really run. */
#pragma once

#include "perf/layout.h"

/* Fills layout->groups with the entries that open, trying each group on `target`. */
bool grouping_form(struct arena *arena, struct layout *layout, const struct layout_request *request,
                   struct target target, struct error *err);

/* How many copies of an event run at once on this thread. */
uint32_t grouping_capacity(const struct perf_event_attr *attr);
