/* Time series for a page: a plot for each event, from interval records or repeated runs. */
#pragma once

#include "base/map.h"
#include "output/chart.h"
#include "output/document.h"
#include "record/record.h"

/* Set `arena`. */
struct series_set {
    struct arena *arena;
    struct plot *plots;
    size_t count;
    struct map positions;
    struct curve *walls; /* each workload's wall time, run by run */
    size_t wall_count;
};

void series_add(struct series_set *set, const struct record *record);
void series_describe(struct document *out, const struct series_set *set);
