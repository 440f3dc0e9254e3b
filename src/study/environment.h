/* The variables that a study's workloads inherit, which must not change from attempt to attempt. */
#pragma once

#include "study/design.h"

/*
 * A hash of each one's value, by name. Secrets, and what only describes the session, are left out.
 */
struct params environment_fingerprints(struct arena *arena, char *const *environment);

/*
 * Compares the design's environment with that of the stored plan, and takes that over. It fails if
 * a variable differs that a workload is known to read. The design notes the others that differ.
 */
bool environment_join(struct arena *arena, struct design *design, struct params stored,
                      struct error *err);
