/* A study's runs in Go's format for benchmarks, which benchstat reads. */
#pragma once

#include <stdio.h>

#include "analysis/summary.h"

/* `label` tells it from another study in the same file; or is NULL. */
void study_print_benchstat(FILE *out, const struct summary *summary, const char *label);
