/* The figures of a study's page. */
#pragma once

#include "output/document.h"
#include "report/study/matrix.h"

void charts_heat_map(struct document *document, const struct matrix *matrix, const char *setting);

/* Slowdowns with their intervals and rounds; of a large study, the greatest. */
void charts_slowdowns(struct document *document, struct mixes mixes);

/* A plot for each parameter of a sweep. */
void charts_sweeps(struct document *document, struct mixes mixes);

/* The protected slowdown of each variant, against the greatest slowdown of the other workloads. */
void charts_protection(struct document *document, struct ranking ranking, const char *protect);
