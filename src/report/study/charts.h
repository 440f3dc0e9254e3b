/* The figures of a study's page. */
#pragma once

#include "output/document.h"
#include "report/study/matrix.h"

void charts_heat_map(struct document *document, const struct matrix *matrix,
                     const struct params *params);

/* Slowdowns with their intervals and rounds; of a large study, the greatest. */
void charts_slowdowns(struct document *document, struct mixes mixes);

/* A plot for each parameter of a sweep. */
void charts_sweeps(struct document *document, struct mixes mixes);
