/* The slowdowns of a summary, as a list. */
#pragma once

#include "analysis/subject.h"

struct slowdown {
    const struct mix_summary *mix;
    const struct member_summary *member;
    const struct change *change;
};

struct slowdowns {
    struct slowdown *at;
    size_t count;
};

/* Those that have a finding. Pooled copies are there once. */
struct slowdowns slowdowns_judged(struct arena *arena, const struct mix_summary *mixes,
                                  size_t count);

/*
 * Those of one measure, of one workload or with NULL of all. Those that have no finding in the
 * summary, like a counter's, are judged among themselves.
 */
struct slowdowns slowdowns_of_measure(struct arena *arena, const struct summary *summary,
                                      const struct mix_summary *mixes, size_t count,
                                      struct subject subject);

/* "xz beside sort", with the variant and the parameters. */
const char *slowdown_label(struct arena *arena, struct slowdown slowdown);

/* What changes along a curve. */
struct swept {
    size_t parameter;      /* its position */
    struct strings copied; /* the workloads whose number it gives */
};

/* The same without that, so that one label fits the whole curve. */
const char *slowdown_label_along(struct arena *arena, struct slowdown slowdown, struct swept swept);

/* Its own, and those of its workload if it stands for that. */
struct doubts slowdown_doubts(struct slowdown slowdown);
