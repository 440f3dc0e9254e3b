/*
 * --budget. The counts are polled: an overflow signal would see one thread alone, and not their
 * sum. Looks come closer together as the budget nears.
 */
#pragma once

#include "run/state/run.h"

static inline bool budget_applies(const struct plan *plan, const struct workload *workload)
{
    return plan->stop.budget && workload_is_measured(workload);
}

/* Finds the event in the member's layout, and fails if that cannot be counted. */
bool budget_prepare(const struct plan *plan, struct member *member, struct error *err);

/* Seals those that have reached it, and sets the time of the next look. */
void budget_look(struct run *run);

/* For one that has just been read at its exit. */
void budget_look_at(struct run *run, struct member *member);
