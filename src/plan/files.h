/*
 * The files that a plan reads and writes. A run that does not start must leave them as they were,
 * so outputs go through three steps: check, create what is missing, and only then empty.
 */
#pragma once

#include "plan/plan.h"

bool files_check(const struct plan *plan, struct error *err);

/* Whether the workload may start more than once, and so read its input again. */
bool files_read_again(const struct plan *plan, const struct workload *workload);

/* Creates the outputs that do not exist. */
bool files_create(struct arena *arena, const struct plan *plan, struct error *err);

/* Removes them again, unless files_empty has put them to use. It needs no memory. */
void files_remove_unused(void);

bool files_empty(const struct plan *plan, struct error *err);

/* Gives it the logs of the workload at `index`, where it names none of its own. */
void files_route_logs(struct arena *arena, const struct plan *plan, struct workload *workload,
                      size_t index);
