/* Completes a plan, and checks all of it. It changes nothing outside. */
#pragma once

#include "plan/plan.h"

/* Finds the attached processes, and gives each workload its name. plan_check does this too. */
bool plan_name_workloads(struct arena *arena, struct plan *plan, struct error *err);

/* Resolves names, CPUs, programs and files. */
bool plan_check(struct arena *arena, struct plan *plan, struct error *err);
