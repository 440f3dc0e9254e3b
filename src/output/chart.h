/* Axes and plots, in colours that the colour-blind can tell apart and that work in grey. */
#pragma once

#include "base/text.h"
#include "output/drawing.h"

/* Okabe and Ito's palette, by turns. */
uint32_t chart_colour(size_t index);

struct axis {
    double low, high; /* values */
    double from, to;  /* places in the drawing */
    bool logarithmic;
};

/* With a little room around `low` and `high`. */
struct axis axis_over(double low, double high, double from, double to, bool logarithmic);

/* A value beyond the axis is at its end. */
double axis_place(struct axis axis, double value);

/* At `y`, with ticks, grid lines up to `across`, and a title. */
void axis_draw_below(struct drawing *drawing, struct axis axis, double y, double across,
                     const char *title);

struct chart_point {
    double x, y;
    double low, high;   /* NaN for none */
    double left, right; /* the same along x; none unless left < right */
    bool is_ringed;
};

struct curve {
    const char *label;
    struct chart_point *points;
    size_t count;
};

struct plot {
    const char *x_title, *y_title;
    struct strings categories; /* if there are any, x is a position among them */
    double margin; /* above 0 for a plot of ratios: on logarithmic axes, with this band around 1 */
    bool x_is_linear; /* in a plot of ratios: x is none, and starts at 0 */
    struct plot_limit {
        const char *label; /* NULL for none */
        double y;
    } limit;
    struct curve *curves;
    size_t count;
};

/* Below what the drawing has, and about `width` wide. */
void chart_plot(struct drawing *drawing, const struct plot *plot, double width);
