/* Repeated runs in one table: each figure's mean, standard deviation and range. */
#pragma once

#include "report/figures.h"

/* Set `arena`. */
struct spread {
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

void spread_add(struct spread *spread, const struct record *record, const struct setting *setting);
void spread_print(struct page page, const struct spread *spread);
