/* A study's summary, for programs. */
#pragma once

#include <stdio.h>

#include "analysis/summary.h"

void study_print_json(FILE *out, const struct summary *summary);
