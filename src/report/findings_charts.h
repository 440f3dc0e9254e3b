/* The figures of a study's page. */
#pragma once

#include "report/findings.h"

void charts_heat_map(FILE *out, const struct matrix *matrix, const struct params *params);

/* Slowdowns with their intervals and rounds; of a large study, the greatest. */
void charts_slowdowns(FILE *out, const struct mix_summary *mixes, size_t count);

/* A plot for each parameter of a sweep. */
void charts_sweeps(FILE *out, const struct mix_summary *mixes, size_t count);
