/* SVG that stands alone: no style sheet, and colours that the colour-blind can tell apart. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"
#include "output/document.h"

/* Okabe and Ito's palette, by turns. */
const char *chart_colour(size_t index);

void chart_begin(FILE *out, double width, double height, const char *title);
void chart_end(FILE *out);

/* `attributes` are added as they are; `text` is any bytes. */
void chart_text(FILE *out, double x, double y, const char *attributes, const char *text);
void chart_line(FILE *out, double x1, double y1, double x2, double y2, const char *attributes);

/* Shortened to fit a margin; and how wide the widest of them then is. */
const char *chart_label(struct arena *arena, const char *text);
double chart_label_width(struct strings labels);

struct axis {
    double low, high, step; /* values */
    double from, to;        /* pixels */
};

/* With round ends that take in `low` and `high`. */
struct axis axis_over(double low, double high, double from, double to);
double axis_place(struct axis axis, double value);

/* Ticks, grid lines up to the pixel `across`, and a title. */
void axis_draw_below(FILE *out, struct axis axis, double y, double across, const char *title);

struct chart_point {
    double x, y;
    double low, high;   /* NaN for none */
    double left, right; /* the same along x; none unless left < right */
};

struct curve {
    const char *label;
    struct chart_point *points;
    size_t count;
};

struct plot {
    const char *x_title, *y_title;
    struct strings categories; /* if there are any, x is a position among them */
    double reference;          /* a value of y that is always shown */
    struct curve *curves;
    size_t count;
};

void chart_plot(FILE *out, const struct plot *plot);

/* Adds the chart that was drawn into `svg`. */
void chart_add_to(struct document *document, struct buffer *svg, const char *file_name,
                  const char *caption);
