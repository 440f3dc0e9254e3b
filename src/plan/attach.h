/* Turns --pid and --match into workloads. */
#pragma once

#include "machine/process.h"
#include "plan/plan.h"

/* Appends one for each process, after those that will be launched. */
bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err);

/*
 * The processes whose names match, but for those that descend from another, or lead to perfgroup.
 */
bool attach_find_roots(struct arena *arena, const char *pattern, struct pids *roots,
                       struct error *err);
