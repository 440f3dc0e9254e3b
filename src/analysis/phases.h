/* The slowdown of a workload along its run, from the blocks of a switchback. */
#pragma once

#include "analysis/summary.h"

/* A stretch of its run, in the time that it would have taken alone to get there. */
struct phase_summary {
    double from_ns, to_ns;
    struct estimate slowdown;
};

struct phase_summaries {
    struct phase_summary *at;
    size_t count;
};

/* Over all the rounds of the mix. There are none without a switchback, or without a figure. */
struct phase_summaries phases_of(struct arena *arena, const struct mix_summary *mix,
                                 const struct member_summary *member);
