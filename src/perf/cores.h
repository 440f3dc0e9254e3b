/* How an event must be opened on one kind of core, and what is peculiar to it there. */
#pragma once

#include "perf/pmu.h"

/*
 * On a CPU with several kinds, sends `attr` to the PMU `core`, which is NULL for CPUs of more than
 * one kind. Gives NULL, or why the event cannot be had there.
 */
const char *cores_bind(struct arena *arena, const struct pmu *core, const struct event *event,
                       struct perf_event_attr *attr);

/* Intel's topdown-* events are shares of `slots`, and open only in a group that this leads. */
enum topdown_role {
    TOPDOWN_NONE,
    TOPDOWN_SLOTS,
    TOPDOWN_METRIC
};

enum topdown_role cores_topdown_role(const struct pmu *core, const struct perf_event_attr *attr);

/* The `slots` for a metric, in the same modes. */
struct event cores_slots_for(const struct pmu *core, const struct event *metric);

/* A sentence, if a generic event counts something else on this CPU than its name says; or NULL. */
const char *cores_caveat(const struct perf_event_attr *attr);
