/* The slowdowns of a summary, as a list. */
#pragma once

#include "analysis/summary.h"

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
 * Those of the measure that --protect names, judged among themselves. There are none unless it is
 * one that gets no finding in the summary, like a counter.
 */
struct slowdowns slowdowns_protected(struct arena *arena, const struct summary *summary,
                                     const struct mix_summary *mixes, size_t count);

/* "xz beside sort", with the variant, and the parameters but for the one at `except`. */
const char *slowdown_label(struct arena *arena, struct slowdown slowdown, size_t except);

/* Its own, and those of its workload if it stands for that. */
struct doubts slowdown_doubts(struct slowdown slowdown);
