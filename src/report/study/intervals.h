/* Ratios with their intervals, one under the other, against the margin. */
#pragma once

#include "analysis/change.h"
#include "output/drawing.h"

struct interval_row {
    const char *label;
    const struct judgement *judged;
    struct doubts doubts;
    const struct change *change; /* for the dots of single rounds; or NULL */
};

/* Of many, it draws those that are furthest from 1, and says so. */
void draw_intervals(struct drawing *drawing, struct interval_row *rows, size_t count, double margin,
                    const char *title, double width);

/* Says what a ! means, if there is any. */
void draw_doubts(struct drawing *drawing, struct doubts doubts, double width);
