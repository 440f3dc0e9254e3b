/* A matrix of pairs as a picture. Only what is known has colour. */
#pragma once

#include "output/drawing.h"
#include "report/study/matrix.h"

/* Below what the drawing has. `title` may be "". */
void draw_heat_map(struct drawing *drawing, const struct matrix *matrix, const char *title,
                   double width);
