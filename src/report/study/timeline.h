/* Every run's figures in the order of time, where drift, phases and outliers show. */
#pragma once

#include "analysis/results.h"
#include "output/drawing.h"

/* A panel for the wall time of each workload, and for each of its metrics. */
void draw_timeline(struct drawing *drawing, const struct results *results,
                   const struct machine *machine, double width);
