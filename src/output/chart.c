#include "output/chart.h"

#include <math.h>

#include "base/units.h"
#include "base/utf8.h"
#include "output/markup.h"

#define GRID "stroke='#e4e4e4'"
#define INK "stroke='#444'"

enum {
    LONGEST_LABEL = 34,
    COLOURS = 7
};

const char *chart_colour(size_t index)
{
    static const char *const colours[COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                 "#e69f00", "#56b4e9", "#000000"};

    return colours[index % COLOURS];
}

void chart_begin(FILE *out, double width, double height, const char *title)
{
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' "
            "font-family='Helvetica, Arial, sans-serif' font-size='12'>\n",
            width, height, width, height);
    html_element(out, "title", title);
    fputs("<rect width='100%' height='100%' fill='#fff'/>\n", out);
}

void chart_end(FILE *out)
{
    fputs("</svg>\n", out);
}

void chart_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
    SCOPED_ARENA(scratch);

    html_element(out, arena_printf(&scratch, "text x='%.1f' y='%.1f' %s", x, y, attributes), text);
}

void chart_line(FILE *out, double x1, double y1, double x2, double y2, const char *attributes)
{
    fprintf(out, "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' %s/>\n", x1, y1, x2, y2,
            attributes);
}

const char *chart_label(struct arena *arena, const char *text)
{
    return utf8_shorten(arena, text, LONGEST_LABEL);
}

double chart_label_width(struct strings labels)
{
    SCOPED_ARENA(scratch);
    double width = 0;

    for (size_t i = 0; i < labels.count; i++)
        width = fmax(width, 7.2 * (double)utf8_width(chart_label(&scratch, labels.at[i])));
    return width;
}

struct axis axis_over(double low, double high, double from, double to)
{
    const double span = fmax(high - low, fmax(fabs(high), 1e-9) / 100);
    const double decade = pow(10, floor(log10(span / 6)));
    const double rough = span / 6 / decade;
    const double step = decade * (rough <= 1 ? 1 : rough <= 2 ? 2 : rough <= 5 ? 5 : 10);

    return (struct axis){step * floor(low / step), step * ceil((low + span) / step), step, from,
                         to};
}

double axis_place(struct axis axis, double value)
{
    return axis.from + (fmin(fmax(value, axis.low), axis.high) - axis.low) /
                           (axis.high - axis.low) * (axis.to - axis.from);
}

static const char *tick_label(struct arena *arena, double value)
{
    return fabs(value) >= 1e4 ? format_brief(arena, value)
                              : arena_printf(arena, "%g", fabs(value) < 1e-12 ? 0 : value);
}

static int ticks_of(struct axis axis)
{
    return (int)fmin(round((axis.high - axis.low) / axis.step), 20);
}

static void title_below(FILE *out, struct axis axis, double y, const char *title)
{
    chart_line(out, axis.from, y, axis.to, y, INK);
    chart_text(out, (axis.from + axis.to) / 2, y + 38, "text-anchor='middle' font-size='13'",
               title);
}

void axis_draw_below(FILE *out, struct axis axis, double y, double across, const char *title)
{
    SCOPED_ARENA(scratch);

    for (int tick = 0; tick <= ticks_of(axis); tick++) {
        const double value = axis.low + tick * axis.step;

        chart_line(out, axis_place(axis, value), across, axis_place(axis, value), y + 4, GRID);
        chart_text(out, axis_place(axis, value), y + 18, "text-anchor='middle'",
                   tick_label(&scratch, value));
    }
    title_below(out, axis, y, title);
}

static void axis_draw_left(FILE *out, struct axis axis, double x, double across, const char *title)
{
    SCOPED_ARENA(scratch);

    for (int tick = 0; tick <= ticks_of(axis); tick++) {
        const double value = axis.low + tick * axis.step;

        chart_line(out, x - 4, axis_place(axis, value), across, axis_place(axis, value), GRID);
        chart_text(out, x - 8, axis_place(axis, value) + 4, "text-anchor='end'",
                   tick_label(&scratch, value));
    }
    chart_line(out, x, axis.from, x, axis.to, INK);
    chart_text(out, -(axis.from + axis.to) / 2, 16,
               "transform='rotate(-90)' text-anchor='middle' font-size='13'", title);
}

/* Dashes tell curves apart in grey print, and beyond the palette. */
static const char *stroke_of(struct arena *arena, size_t index)
{
    static const char *const dashes[] = {"none", "7 3", "2 2", "9 3 2 3"};

    return arena_printf(arena, "stroke='%s' stroke-width='1.8' stroke-dasharray='%s'",
                        chart_colour(index), dashes[index % COUNT_OF(dashes)]);
}

static void draw_curve(FILE *out, const struct curve *curve, size_t index, struct axis x,
                       struct axis y)
{
    SCOPED_ARENA(scratch);
    const struct chart_point *end = curve->points + curve->count;

    fprintf(out, "<polyline fill='none' %s points='", stroke_of(&scratch, index));
    for (const struct chart_point *p = curve->points; p < end; p++)
        fprintf(out, "%.1f,%.1f ", axis_place(x, p->x), axis_place(y, p->y));
    fputs("'/>\n", out);
    for (const struct chart_point *p = curve->points; p < end && curve->count <= 60; p++) {
        if (!isnan(p->low))
            chart_line(out, axis_place(x, p->x), axis_place(y, p->low), axis_place(x, p->x),
                       axis_place(y, p->high),
                       arena_printf(&scratch, "stroke='%s'", chart_colour(index)));
        if (p->left < p->right)
            chart_line(out, axis_place(x, p->left), axis_place(y, p->y), axis_place(x, p->right),
                       axis_place(y, p->y),
                       arena_printf(&scratch, "stroke='%s'", chart_colour(index)));
        fprintf(out, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", axis_place(x, p->x),
                axis_place(y, p->y), chart_colour(index));
    }
}

void chart_plot(FILE *out, const struct plot *plot)
{
    enum {
        LEFT = 76,
        RIGHT = 640,
        TOP = 14,
        BOTTOM = 290,
        ROW = 18
    };
    SCOPED_ARENA(scratch);
    struct strings labels = {0};
    double low = plot->reference, high = plot->reference, last = 0;

    for (const struct curve *curve = plot->curves; curve < plot->curves + plot->count; curve++) {
        strings_add(&scratch, &labels, curve->label);
        for (const struct chart_point *p = curve->points; p < curve->points + curve->count; p++) {
            low = fmin(low, fmin(p->y, p->low));
            high = fmax(high, fmax(p->y, p->high));
            last = fmax(last, fmax(p->x, p->right));
        }
    }

    const struct axis y = axis_over(low, high, BOTTOM, TOP);
    const struct axis x =
        plot->categories.count
            ? (struct axis){-0.5, (double)plot->categories.count - 0.5, 1, LEFT, RIGHT}
            : axis_over(0, last, LEFT, RIGHT);
    chart_begin(out, RIGHT + 66 + chart_label_width(labels),
                fmax(BOTTOM + 50, TOP + ROW * ((double)plot->count + 1)), plot->y_title);
    axis_draw_left(out, y, LEFT, RIGHT, plot->y_title);
    for (size_t i = 0; i < plot->categories.count; i += plot->categories.count / 12 + 1)
        chart_text(out, axis_place(x, (double)i), BOTTOM + 18, "text-anchor='middle'",
                   chart_label(&scratch, plot->categories.at[i]));
    if (plot->categories.count)
        title_below(out, x, BOTTOM, plot->x_title);
    else
        axis_draw_below(out, x, BOTTOM, TOP, plot->x_title);
    chart_line(out, LEFT, axis_place(y, plot->reference), RIGHT, axis_place(y, plot->reference),
               INK " stroke-dasharray='3 3'");
    for (size_t i = 0; i < plot->count; i++) {
        const double row = TOP + ROW * ((double)i + 0.5);

        draw_curve(out, &plot->curves[i], i, x, y);
        chart_line(out, RIGHT + 16, row, RIGHT + 46, row, stroke_of(&scratch, i));
        chart_text(out, RIGHT + 52, row + 4, "", chart_label(&scratch, plot->curves[i].label));
    }
    chart_end(out);
}

void chart_add_to(struct document *document, struct buffer *svg, const char *file_name,
                  const char *caption)
{
    buffer_end(svg);
    DOCUMENT_ADD(document, BLOCK_FIGURE, arena_strdup(document->arena, caption), .lead = file_name,
                 .svg = arena_strdup(document->arena, svg->bytes));
}
