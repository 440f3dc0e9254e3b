/* The files that a study's workloads execute, each with a hash of its contents. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"

/* Ready for use when zeroed. */
struct programs {
    struct strings lines; /* "HASH PATH" */
    struct map positions;
};

/* The paths of the workload's. */
struct strings programs_of(struct arena *arena, const struct workload *workload);

void programs_add(struct arena *arena, struct programs *programs, const struct workload *workload);

/* `hash`, with the contents of all added to it. */
uint64_t programs_hash(const struct programs *programs, uint64_t hash);

/* The path of one of the workload's that is not as the `stored` lines have it; or NULL. */
const char *programs_changed(struct arena *arena, const struct programs *programs,
                             const struct workload *workload, struct strings stored);

/* The paths in such lines that start from the working directory. */
struct strings programs_relative(struct arena *arena, struct strings lines);
