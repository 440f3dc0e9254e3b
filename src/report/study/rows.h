/* A study for spreadsheets and data frames. */
#pragma once

#include "analysis/summary.h"
#include "output/table.h"

/* A row for each figure. */
struct table rows_of_summary(struct arena *arena, const struct summary *summary);

/*
 * The titles of their columns, with | between them, beside the `others`. A parameter may be named
 * like a column, or like the factors that every study has.
 */
const char *factor_titles(struct arena *arena, struct params factors, const char *others);
