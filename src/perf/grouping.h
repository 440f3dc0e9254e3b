/* Packs events into as few groups as really run. */
#pragma once

#include "perf/layout.h"

/* Refuses the events of braces that do not fit the counters even by themselves. */
bool grouping_check_braces(struct arena *arena, struct layout *layout,
                           const struct layout_request *request, struct perf_target target,
                           struct error *err);

/*
 * Then fills layout->groups with the entries that open, trying each group on `target`. `crowded`
 * says that the caller holds some counters meanwhile.
 */
bool grouping_form(struct arena *arena, struct layout *layout, const struct layout_request *request,
                   struct perf_target target, bool crowded, struct error *err);

/*
 * Puts first the member that must lead. A group with a software leader and hardware members makes
 * many kernels write out of bounds (CVE-2026-31528).
 */
void grouping_choose_leader(const struct layout *layout, struct layout_group *group);

/* Whether these events run at once on `target`. The first leads them. */
bool grouping_runs(const struct perf_event_attr *attrs, size_t count, struct perf_target target);

/* How many copies of an event run at once on this thread. */
uint32_t grouping_capacity(const struct perf_event_attr *attr);
