/* Gives each workload its CPUs, and says what they then share. */
#pragma once

#include "plan/plan.h"

/* Also finds the lanes of a queue, and the CPUs for machine-wide counts. */
bool cpus_assign(struct arena *arena, struct plan *plan, struct error *err);

/* The CPUs for `count` slots, by the plan's map or placement, or else the caller's in order. */
bool cpus_for_slots(struct arena *arena, struct plan *plan, struct cpuset taken, size_t count,
                    struct cpuset **slots, struct error *err);

struct sharings cpus_shared(struct arena *arena, struct plan *plan);

/* After that, the same for workloads that ran on these `cpus`: a queue tells only at its end. */
struct sharings cpus_shared_on(struct arena *arena, const struct plan *plan,
                               const struct cpuset *cpus);
