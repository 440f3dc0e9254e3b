/* A study for spreadsheets and data frames. */
#pragma once

#include "analysis/summary.h"
#include "output/table.h"

/* A row for each figure. */
struct table rows_of_summary(struct arena *arena, const struct summary *summary);

/* A row for each workload and measure of one run. */
struct table rows_of_run(struct arena *arena, const struct trial_result *trial,
                         struct strings parameters, bool set_aside, bool with_heading);
