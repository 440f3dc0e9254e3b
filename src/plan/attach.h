/* Turns --pid and --match into workloads. */
#pragma once

#include "plan/plan.h"

/* Appends one for each process, after those that will be launched. */
bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err);
