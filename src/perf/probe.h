/* Finds out how a list of events can be counted here. */
#pragma once

#include "perf/layout.h"

/* Chooses the PMU for each event, and opens nothing: all that a dry run needs. */
bool layout_resolve(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                    struct layout *layout, struct error *err);

/* Resolves, then tries each event and group on the kernel. Close it after a failure too. */
bool layout_probe(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                  struct layout *layout, struct error *err);
void layout_close(struct layout *layout);

/* Whether workloads on `a` and on `b` would get the same layout for `events`. */
bool layout_same_for(struct pmus *pmus, struct events events, struct cpuset a, struct cpuset b);
