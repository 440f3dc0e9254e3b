/* The runs of a study, or the periods of a switchback, for spreadsheets and data frames. */
#pragma once

#include <stdio.h>

#include "analysis/results.h"

/* As CSV, with a row for each workload and measure of each. */
void study_print_runs(FILE *out, const struct results *results);
