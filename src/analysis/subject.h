/* What --require and --protect name: NAME for a workload's slowdown, or NAME.MEASURE. With
 * LABEL: in front, a limit is on that variant over the default. */
#pragma once

#include "analysis/summary.h"

struct subject {
    const char *workload; /* NULL if there is none of that name */
    const char *measure;  /* NULL for the workload's slowdown */
    const char *variant;  /* or NULL */
};

struct subjects {
    struct subject *at;
    size_t count;
};

/* Names may have dots in them, so the longest of `workloads` that fits is the one meant. */
struct subject subject_parse(struct arena *arena, const char *text, struct strings workloads);

/* The same among the workloads that have run. */
struct subject subject_in_results(struct arena *arena, const char *text,
                                  const struct results *results);

bool subject_is_about(struct subject subject, const struct member_summary *member);

/* A service has measures, but no slowdown of its own. A background workload has neither. */
bool subject_may_have(struct subject subject, enum role role);

/* NULL if the member, which the subject is about, lacks the measure. */
const struct change *subject_change(struct subject subject, const struct member_summary *member);
