/* Finds a workload's program, and makes sure that the kernel would execute it. */
#pragma once

#include "plan/plan.h"

/* Checks its directory too. Sets `program` and `privileged`, and PWD if it has a directory. */
bool program_resolve(struct arena *arena, struct workload *workload, struct error *err);

/* The caller's environment, under `added`, under the workload's own. A copy that ends with NULL. */
char *const *program_environment(struct arena *arena, const struct plan *plan,
                                 const struct workload *workload, struct strings added);

/* Describes an errno from execve. Always false. */
bool program_refused(const char *command, int cause, struct error *err);
