/* Figures with a curve for each workload: over a parameter of the sweep, or the number of copies.
 */
#pragma once

#include "report/study/canvas.h"

void draw_sweeps(const struct canvas *canvas);
void draw_copies(const struct canvas *canvas);

/* Over either, with the means themselves in place of slowdowns. */
void draw_values(const struct canvas *canvas);
