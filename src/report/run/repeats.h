/* Repeated runs in one table: each figure's mean, standard deviation and range. */
#pragma once

#include "report/run/values.h"

/* Set `arena`. */
struct repeats {
    struct arena *arena;
    struct subject *subjects; /* the workloads, then the CPUs */
    size_t count;
    size_t runs;
    size_t cut_short;   /* runs that were interrupted or timed out, and are left out */
    size_t by_duration; /* those of `runs` that --duration ended */
    const char *sharing;
    struct warnings warnings;
    struct sample_totals samples; /* of all runs */
    bool sampled;
    struct legend legend;
};

void repeats_add(struct repeats *repeats, const struct record *record,
                 const struct setting *setting);
void repeats_print(struct page page, const struct repeats *repeats);
