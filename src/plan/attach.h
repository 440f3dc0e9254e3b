/* Makes workloads of what already runs. */
#pragma once

#include "plan/plan.h"

/* Looks for those that a key names, and appends one for each process of --pid and --match. */
bool attach_resolve(struct arena *arena, struct plan *plan, struct error *err);
