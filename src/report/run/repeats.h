/* Repeated runs in one table: each readout's mean, standard deviation and range. */
#pragma once

#include "base/warning_tally.h"
#include "report/run/readouts.h"

/* Set `arena`. */
struct repeats {
    struct arena *arena;
    struct subject *subjects; /* the workloads, then the CPUs */
    size_t count;
    size_t runs;
    size_t cut_short;   /* runs that were interrupted or timed out, and are left out */
    size_t by_duration; /* those of `runs` that --duration ended */
    const char *sharing;
    const char *first_cut_short; /* how that one ended */
    struct warning_tally warnings;
    struct sample_totals samples; /* of all runs */
    bool sampled;
    struct legend legend;
};

void repeats_add(struct repeats *repeats, const struct record *record,
                 const struct setting *setting);
void repeats_describe(struct document *document, const struct repeats *repeats);
