/* The layouts that have been probed, kept so that many workloads and runs pay for one probe. */
#pragma once

#include "perf/layout.h"
#include "plan/plan.h"

/* Set `arena` and `pmus`. Every plan that asks must have the same options for counting. */
struct layouts {
    struct arena *arena;
    struct pmus *pmus;
    struct known_layout *known;
};

struct layout_request layouts_request(const struct plan *plan, struct events events,
                                      struct cpuset cpus);

/* NULL on failure. The request's lists are copied; the events' names must outlive `layouts`. */
const struct layout *layouts_find(struct layouts *layouts, const struct layout_request *request,
                                  struct error *err);

void layouts_close(struct layouts *layouts);
