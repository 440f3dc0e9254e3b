/* SVG that stands alone, with real text and no style sheet. */
#pragma once

#include <stdio.h>

#include "output/drawing.h"

/* Each unit of the drawing is `scale` of `unit`, which is "pt", or "" for pixels. */
void svg_print(FILE *out, const struct drawing *drawing, double scale, const char *unit);
