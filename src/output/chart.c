#include "output/chart.h"

#include <math.h>

#include "base/units.h"

#define GRID ((struct pen){COLOUR_GRID, 0.6, 0})
#define RULE ((struct pen){COLOUR_GREY, 0.8, 0})
#define TICK_FONT (DRAWING_FONT - 1)

enum {
    MOST_TICKS = 12,
    ROW = 13
};

uint32_t chart_colour(size_t index)
{
    static const uint32_t colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                       0xe69f00, 0x56b4e9, 0x000000};

    return colours[index % COUNT_OF(colours)];
}

struct axis axis_over(double low, double high, double from, double to, bool logarithmic)
{
    const double factor = pow(fmax(high / low, 1.02), 0.05);
    const double room = fmax(high - low, fmax(fabs(high), 1e-9) / 100) / 20;

    return logarithmic ? (struct axis){low / factor, high * factor, from, to, true}
                       : (struct axis){low == 0 ? 0 : low - room, high + room, from, to, false};
}

double axis_place(struct axis axis, double value)
{
    const double within = fmin(fmax(value, axis.low), axis.high);
    const double share = axis.logarithmic ? log(within / axis.low) / log(axis.high / axis.low)
                                          : (within - axis.low) / (axis.high - axis.low);

    return axis.from + share * (axis.to - axis.from);
}

/* The next of 1, 2, 5, 10, 20... that is above `value`. */
static double round_above(double value)
{
    const double decade = pow(10, floor(log10(value) + 1e-9));

    return decade * (value < 1.999 * decade ? 2 : value < 4.999 * decade ? 5 : 10);
}

/* Round values, at least `gap` apart in the drawing. */
static size_t ticks_of(struct axis axis, double gap, double *ticks)
{
    const double length = fabs(axis.to - axis.from);
    const double span = axis.high / axis.low;
    size_t count = 0;

    if (axis.logarithmic && span > 5) {
        const double decades = ceil(log10(span) * gap / length);
        const bool fine = log(2) / log(span) * length >= gap;

        for (double value = pow(10, decades * floor(log10(axis.low) / decades));
             value <= axis.high && count < MOST_TICKS;) {
            ticks[count] = value;
            count += value >= axis.low;
            value = fine ? round_above(value) : value * pow(10, decades);
        }
        return count;
    }

    /* On a logarithmic axis, equal steps lie closest at the top. */
    const double step =
        round_above(fmax(gap / length, 1.0 / MOST_TICKS) *
                    (axis.logarithmic ? axis.high * log(span) : axis.high - axis.low));
    for (const double first = ceil(axis.low / step);
         count < MOST_TICKS && (first + (double)count) * step <= axis.high; count++)
        ticks[count] = (first + (double)count) * step;
    return count;
}

static const char *tick_label(struct arena *arena, double value)
{
    return fabs(value) >= 1e4 ? format_brief(arena, value) : arena_printf(arena, "%g", value + 0.0);
}

static void title_below(struct drawing *drawing, struct axis axis, double y, const char *title)
{
    draw_line(drawing, (struct xy){axis.from, y}, (struct xy){axis.to, y}, RULE);
    draw_text(drawing, (struct xy){(axis.from + axis.to) / 2, drawing->most.y + 7},
              (struct font){.anchor = ANCHOR_MIDDLE}, title);
}

void axis_draw_below(struct drawing *drawing, struct axis axis, double y, double across,
                     const char *title)
{
    double ticks[MOST_TICKS];
    const size_t count = ticks_of(axis, 24, ticks);

    for (size_t i = 0; i < count; i++) {
        const double x = axis_place(axis, ticks[i]);

        draw_line(drawing, (struct xy){x, across}, (struct xy){x, y + 3}, GRID);
        draw_text(drawing, (struct xy){x, y + 10}, (struct font){ANCHOR_MIDDLE, .size = TICK_FONT},
                  tick_label(drawing->arena, ticks[i]));
    }
    title_below(drawing, axis, y, title);
}

static void axis_draw_left(struct drawing *drawing, struct axis axis, double x, double across,
                           const char *title)
{
    double ticks[MOST_TICKS];
    const size_t count = ticks_of(axis, 16, ticks);
    double widest = 0;

    for (size_t i = 0; i < count; i++) {
        const double y = axis_place(axis, ticks[i]);
        const char *label = tick_label(drawing->arena, ticks[i]);

        draw_line(drawing, (struct xy){x - 3, y}, (struct xy){across, y}, GRID);
        draw_text(drawing, (struct xy){x - 5, y}, (struct font){ANCHOR_END, .size = TICK_FONT},
                  label);
        widest = fmax(widest, text_width(label, TICK_FONT));
    }
    draw_line(drawing, (struct xy){x, axis.from}, (struct xy){x, axis.to}, RULE);
    draw_text(drawing, (struct xy){x - widest - 14, (axis.from + axis.to) / 2},
              (struct font){ANCHOR_MIDDLE, .turned = true}, title);
}

/* Turned, if they would run into each other; and of very many, only some. */
static void draw_categories(struct drawing *drawing, const struct plot *plot, struct axis x,
                            double y)
{
    const double room = (x.to - x.from) / (double)plot->categories.count;
    const size_t step = (size_t)ceil(ROW / room);
    bool turned = false;

    for (size_t i = 0; i < plot->categories.count; i += step)
        turned |= text_width(plot->categories.at[i], TICK_FONT) > room * (double)step - 3;
    for (size_t i = 0; i < plot->categories.count; i += step)
        draw_text(drawing, (struct xy){axis_place(x, (double)i), y + (turned ? 4 : 10)},
                  (struct font){turned ? ANCHOR_END : ANCHOR_MIDDLE, TICK_FONT, .turned = turned},
                  plot->categories.at[i]);
    title_below(drawing, x, y, plot->x_title);
}

static const struct pen limit_pen = {COLOUR_INK, 0.9, 1};

/* Dashes tell curves apart in grey print, and beyond the palette. */
static struct pen pen_of(size_t index)
{
    return (struct pen){chart_colour(index), 1.4, (uint32_t)index};
}

static void draw_curve(struct drawing *drawing, const struct curve *curve, size_t index,
                       struct axis x, struct axis y)
{
    SCOPED_ARENA(scratch);
    const struct pen thin = {chart_colour(index), 0.8, 0};
    struct xy *places = NEW_ARRAY(&scratch, struct xy, curve->count);

    for (size_t i = 0; i < curve->count; i++) {
        const struct chart_point *p = &curve->points[i];
        const struct xy at = places[i] = (struct xy){axis_place(x, p->x), axis_place(y, p->y)};

        if (curve->count > 60)
            continue;
        if (!isnan(p->low))
            draw_line(drawing, (struct xy){at.x, axis_place(y, p->low)},
                      (struct xy){at.x, axis_place(y, p->high)}, thin);
        if (p->left < p->right)
            draw_line(drawing, (struct xy){axis_place(x, p->left), at.y},
                      (struct xy){axis_place(x, p->right), at.y}, thin);
        if (p->is_ringed)
            draw_dot(drawing, at, 5, COLOUR_PAPER, (struct pen){chart_colour(index), 1.4, 0});
        draw_dot(drawing, at, 2.2, chart_colour(index), (struct pen){0});
    }
    if (curve->count > 1)
        draw_path(drawing, places, curve->count, pen_of(index));
}

/* Each is beside its point, or as far above that as it must be to clear those before it. */
static void label_points(struct drawing *drawing, const struct plot *plot, struct axis x,
                         struct axis y)
{
    SCOPED_ARENA(scratch);
    struct xy *middles = NEW_ARRAY(&scratch, struct xy, plot->count);

    for (size_t i = 0; i < plot->count; i++) {
        const struct curve *curve = &plot->curves[i];
        const struct xy point = {axis_place(x, curve->points->x), axis_place(y, curve->points->y)};
        const double reach = text_width(curve->label, TICK_FONT) / 2;
        const double side = point.x + 2 * reach > x.to && point.x - 2 * reach > x.from ? -1 : 1;
        struct xy *at = &middles[i];

        *at = (struct xy){point.x + side * (reach + 4), point.y - 7};
        for (size_t other = 0; other < i;) {
            const bool collides = fabs(middles[other].y - at->y) < ROW - 2 &&
                                  fabs(middles[other].x - at->x) <
                                      reach + text_width(plot->curves[other].label, TICK_FONT) / 2;

            at->y -= collides ? 4 : 0;
            other = collides ? 0 : other + 1;
        }
        draw_line(drawing, point, (struct xy){point.x + side * 3, at->y},
                  (struct pen){COLOUR_GREY, 0.4, 0});
        draw_text(drawing, (struct xy){point.x + side * 4, at->y},
                  (struct font){side > 0 ? ANCHOR_START : ANCHOR_END, .size = TICK_FONT},
                  curve->label);
    }
}

/* In the key, a limit follows the curves. */
static const char *key_label(const struct plot *plot, size_t index)
{
    return index < plot->count ? plot->curves[index].label : plot->limit.label;
}

static void draw_key(struct drawing *drawing, const struct plot *plot, double width)
{
    enum {
        SAMPLE = 26
    };
    const size_t count = plot->count + (plot->limit.label != NULL);
    double widest = 0;

    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, SAMPLE + text_width(key_label(plot, i), TICK_FONT) + 8);

    const size_t columns = (size_t)fmax(width / widest, 1);
    const double top = drawing->most.y + ROW / 2.0 + 2;
    for (size_t i = 0; i < count; i++) {
        const size_t row = i / columns;
        const struct xy at = {widest * (double)(i % columns), top + ROW * (double)row};

        draw_line(drawing, at, (struct xy){at.x + SAMPLE - 4, at.y},
                  i < plot->count ? pen_of(i) : limit_pen);
        draw_text(drawing, (struct xy){at.x + SAMPLE, at.y}, (struct font){.size = TICK_FONT},
                  key_label(plot, i));
    }
}

struct range {
    double low, high;
};

/* An interval from two rounds may span decades. It is cut, so that the estimates stay readable. */
static void range_add(struct range *range, double value, double low, double high, bool is_ratio)
{
    range->low = fmin(range->low, fmin(value, is_ratio && low < value / 3 ? value / 3 : low));
    range->high = fmax(range->high, fmax(value, is_ratio && high > value * 3 ? value * 3 : high));
}

/* Values far beyond a limit would otherwise leave no room for those near it. */
static bool spans_decades(const struct plot *plot)
{
    struct range all = {plot->limit.y, plot->limit.y};

    for (const struct curve *curve = plot->curves; curve < plot->curves + plot->count; curve++)
        for (const struct chart_point *p = curve->points; p < curve->points + curve->count; p++)
            range_add(&all, p->y, NAN, NAN, false);
    return all.low > 0 && all.high > 10 * all.low;
}

void chart_plot(struct drawing *drawing, const struct plot *plot, double width)
{
    const bool ratios = plot->margin > 0;
    const double left = 52, right = width - 8;
    const double top = drawing->most.y + 8, bottom = top + 60 + width / 3;
    const struct range band = {ratios ? 1 / (1 + plot->margin) : 0, ratios ? 1 + plot->margin : 0};
    const bool x_ratios = ratios && !plot->x_is_linear;
    struct range xs = x_ratios ? band : (struct range){0}, ys = band;
    const bool y_is_logarithmic = ratios || (plot->limit.label && spans_decades(plot));
    bool all_single = !plot->categories.count;

    if (plot->limit.label)
        ys = (struct range){y_is_logarithmic ? plot->limit.y : fmin(plot->limit.y, 0),
                            plot->limit.y};
    for (const struct curve *curve = plot->curves; curve < plot->curves + plot->count; curve++) {
        all_single &= curve->count == 1;
        for (const struct chart_point *p = curve->points; p < curve->points + curve->count; p++) {
            range_add(&ys, p->y, p->low, p->high, ratios || plot->limit.label);
            range_add(&xs, p->x, p->left < p->right ? p->left : NAN, p->right, x_ratios);
        }
    }

    const struct axis y = axis_over(ys.low, ys.high, bottom, top, y_is_logarithmic);
    const struct axis x =
        plot->categories.count
            ? (struct axis){-0.5, (double)plot->categories.count - 0.5, left, right, false}
            : axis_over(xs.low, xs.high, left, right, x_ratios);
    if (ratios)
        draw_box(drawing, (struct xy){left, axis_place(y, band.high)},
                 (struct xy){right - left, axis_place(y, band.low) - axis_place(y, band.high)},
                 COLOUR_PALE, (struct pen){0}, NULL);
    axis_draw_left(drawing, y, left, right, plot->y_title);
    if (plot->categories.count)
        draw_categories(drawing, plot, x, bottom);
    else
        axis_draw_below(drawing, x, bottom, top, plot->x_title);
    if (plot->limit.label)
        draw_line(drawing, (struct xy){left, axis_place(y, plot->limit.y)},
                  (struct xy){right, axis_place(y, plot->limit.y)}, limit_pen);
    for (size_t i = 0; i < plot->count; i++)
        draw_curve(drawing, &plot->curves[i], i, x, y);
    if (all_single)
        label_points(drawing, plot, x, y);
    else
        draw_key(drawing, plot, width);
}
