/* What becomes of perfgroup's own standard input, for the workloads that name none. */
#pragma once

#include "plan/plan.h"

/*
 * Each gets all of a file. A pipe can be read only once: if several get it, or none may, that adds
 * a note.
 */
void input_route(struct arena *arena, struct plan *plan);

/* The words of its command that may name a file which it reads, as seen from its directory. */
struct strings input_candidates(struct arena *arena, const struct workload *workload);
