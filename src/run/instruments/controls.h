/* Puts a run's controls in force, and takes them away again. */
#pragma once

#include "isolation/cgroup.h"
#include "run/state/instrument.h"

extern const struct instrument controls_instrument;

/* What is in force for one workload. */
struct controlled {
    struct group cgroup, resctrl;
    struct params applied;
    struct strings charged_files; /* that were read into its cgroup */
};

/* Before any workload has a process: tries each control, and makes the groups. */
bool controls_begin(struct run *run, struct error *err);

/* Those of a kept service are its keeper's. */
const struct controlled *controls_of(const struct run *run, const struct member *member);

/* The real-time priority that the supervisor must outrank, or 0. */
uint32_t controls_top_priority(const struct plan *plan);

/* After a failure too. */
void controls_end(struct run *run);
