#include "report/study/heat_map.h"

#include <math.h>

#include "output/table.h"

#define EDGE ((struct pen){COLOUR_GRID, 0.5, 0})

enum {
    SIDE_WITH_NUMBER = 30, /* a smaller cell has only a sign */
    LONGEST_HEADING = 80,  /* beyond that, columns go by number */
    KEY_ROW = 14
};

/* From blue through white to vermilion, for a `heat` from -1 to 1. */
static uint32_t heat_colour(double heat)
{
    const uint32_t end = heat > 0 ? 0xa83400 : 0x005c96;
    const double depth = 0.1 + 0.9 * fmin(fabs(heat), 1);
    uint32_t colour = 0;

    for (int shift = 0; shift <= 16; shift += 8)
        colour |= (uint32_t)lround(255 + depth * ((double)(end >> shift & 0xff) - 255)) << shift;
    return colour;
}

static bool differs(const struct matrix_cell *cell)
{
    return cell->finding == FINDING_SLOWER || cell->finding == FINDING_FASTER;
}

/* An estimate has its colour whether or not it is sure. */
static bool is_coloured(const struct matrix_cell *cell)
{
    return differs(cell) || cell->finding == FINDING_UNDECIDED;
}

/* Across two corners of the cell, so that they leave its number clear. */
static void draw_stripes(struct drawing *drawing, struct xy corner, double side, struct pen pen)
{
    for (int i = 1; i <= 3; i++) {
        const double cut = side * 0.15 * i;

        draw_line(drawing, (struct xy){corner.x, corner.y + cut},
                  (struct xy){corner.x + cut, corner.y}, pen);
        draw_line(drawing, (struct xy){corner.x + side - cut, corner.y + side},
                  (struct xy){corner.x + side, corner.y + side - cut}, pen);
    }
}

/* Its sign tells it from the others in grey print too. */
static void draw_cell(struct drawing *drawing, const struct matrix_cell *cell, struct xy corner,
                      double side, double reach, const char *hint)
{
    const double heat = is_coloured(cell) ? log(cell->slowdown.value) / reach : 0;
    const uint32_t ink = fabs(heat) > 0.6    ? COLOUR_PAPER
                         : is_coloured(cell) ? COLOUR_INK
                                             : COLOUR_GREY;
    const struct xy middle = {corner.x + side / 2, corner.y + side / 2};
    const struct pen pen = {ink, 0.6, 0};
    const double arm = side / 4;

    draw_box(drawing, corner, (struct xy){side, side},
             is_coloured(cell)                     ? heat_colour(heat)
             : cell->finding == FINDING_NEGLIGIBLE ? COLOUR_PALE
                                                   : COLOUR_PAPER,
             EDGE, hint);
    if (cell->finding == FINDING_UNDECIDED)
        draw_stripes(drawing, corner, side, (struct pen){ink, 0.4, 0});
    /* A prediction is not known, so it has only a spot of colour. */
    if (cell->predicted)
        draw_dot(drawing,
                 (struct xy){middle.x, side >= SIDE_WITH_NUMBER ? corner.y + side / 5 : middle.y},
                 side >= SIDE_WITH_NUMBER ? side / 9 : arm,
                 heat_colour(log(cell->slowdown.value) / reach), (struct pen){0});
    if (side >= SIDE_WITH_NUMBER) {
        const char *text = matrix_text(drawing->arena, cell);

        draw_text(
            drawing, middle,
            (struct font){ANCHOR_MIDDLE, fmin(side / 3.7, DRAWING_FONT), ink, differs(cell), false},
            arena_printf(drawing->arena, "%.*s%s", (int)strcspn(text, " "), text,
                         doubts_count(cell->doubts) ? "!" : ""));
        return;
    }
    if (cell->finding == FINDING_FASTER)
        draw_line(drawing, (struct xy){middle.x - arm, middle.y},
                  (struct xy){middle.x + arm, middle.y}, pen);
    if (doubts_count(cell->doubts))
        draw_text(drawing, (struct xy){corner.x + 0.15 * side, corner.y + 0.3 * side},
                  (struct font){ANCHOR_MIDDLE, 0.55 * side, .colour = ink}, "!");
}

static const char *kind_of(const struct matrix_cell *cell)
{
    return cell->predicted ? "predicted" : finding_name(cell->finding);
}

static const char *hint_of(struct arena *arena, const struct matrix *matrix, size_t victim,
                           size_t aggressor)
{
    const struct matrix_cell *cell = &matrix->cells[victim * matrix->names.count + aggressor];

    return !cell_is_known(cell)
               ? NULL
               : arena_printf(
                     arena, "%s beside %s: %s, %s", matrix->names.at[victim],
                     matrix->names.at[aggressor],
                     cell_text(arena, ESTIMATE_CELL(CELL_ESTIMATE, cell->predicted ? cell->slowdown
                                                                                   : cell->bounds)),
                     kind_of(cell));
}

/* A sample of each kind of cell that the matrix has. */
static void draw_key(struct drawing *drawing, const struct matrix *matrix, double reach,
                     double width)
{
    const size_t count = matrix->names.count * matrix->names.count;
    struct xy at = {0, drawing->most.y + 6};
    double least[FINDINGS] = {0}, most[FINDINGS] = {0};

    for (const struct matrix_cell *cell = matrix->cells; cell < matrix->cells + count; cell++) {
        least[cell->finding] = most[cell->finding] > 0
                                   ? fmin(least[cell->finding], cell->slowdown.value)
                                   : cell->slowdown.value;
        most[cell->finding] = fmax(most[cell->finding], cell->slowdown.value);
    }
    for (enum finding finding = 0; finding < FINDINGS; finding++) {
        struct matrix_cell sample = {.finding = finding, .predicted = !finding};

        if (most[finding] == 0)
            continue;

        const bool has_range = is_coloured(&sample) && most[finding] > 1.01 * least[finding];
        const size_t steps = has_range ? 4 : 1;
        const char *label = has_range
                                ? arena_printf(drawing->arena, "%s: %.2f to %.2f", kind_of(&sample),
                                               least[finding], most[finding])
                                : kind_of(&sample);
        const double length = 10 * (double)steps + text_width(label, DRAWING_FONT - 1) + 10;
        if (at.x > 0 && at.x + length > width)
            at = (struct xy){0, at.y + KEY_ROW};
        for (size_t i = 0; i < steps; i++) {
            sample.slowdown.value =
                least[finding] * pow(most[finding] / least[finding], (double)i / 3);
            draw_cell(drawing, &sample, (struct xy){at.x + 10 * (double)i, at.y}, 10, reach, NULL);
        }
        draw_text(drawing, (struct xy){at.x + 10 * (double)steps + 4, at.y + 5},
                  (struct font){.size = DRAWING_FONT - 1}, label);
        at.x += length;
    }
}

static double widest_of(struct strings names, double size)
{
    double widest = 0;

    for (size_t i = 0; i < names.count; i++)
        widest = fmax(widest, text_width(names.at[i], size));
    return widest;
}

/* The logarithm of the slowdown that has the deepest colour. */
static double reach_of(const struct matrix *matrix)
{
    double reach = log(2);

    for (size_t i = 0; i < matrix->names.count * matrix->names.count; i++)
        if (is_coloured(&matrix->cells[i]) || matrix->cells[i].predicted)
            reach = fmax(reach, fabs(log(matrix->cells[i].slowdown.value)));
    return reach;
}

void draw_heat_map(struct drawing *drawing, const struct matrix *matrix, const char *title,
                   double width)
{
    struct arena *arena = drawing->arena;
    const size_t count = matrix->names.count;
    const double size = count > 16 && width <= DRAWING_COLUMN ? 8 : DRAWING_FONT;
    const double widest = widest_of(matrix->names, size);
    const bool numbered = widest > LONGEST_HEADING;
    const bool listed = widest > 0.4 * width; /* rows go by number too, and the names stand below */
    const double left = 20 + (listed ? 0 : widest) + (numbered ? 2.5 * size : 0);
    /* A page may scroll, and so always has the numbers. */
    const double side = fmin(fmax((width - 4 - left) / (double)count,
                                  width > DRAWING_COLUMN ? SIDE_WITH_NUMBER : size + 1),
                             52);
    const double heading = numbered ? text_width(arena_printf(arena, "%zu", count), size) : widest;
    const bool turned = heading > side - 2;
    const double extent = side * (double)count;
    const double reach = reach_of(matrix);

    if (*title)
        draw_text(drawing, (struct xy){0, drawing->most.y + 12}, (struct font){.bold = true},
                  title);
    draw_text(drawing, (struct xy){left + extent / 2, drawing->most.y + 6},
              (struct font){.anchor = ANCHOR_MIDDLE}, "aggressor");

    const double top = drawing->most.y + (turned ? heading : size) + 4;
    draw_text(drawing, (struct xy){6, top + extent / 2},
              (struct font){ANCHOR_MIDDLE, .turned = true}, "victim");

    for (size_t v = 0; v < count; v++) {
        const char *name = matrix->names.at[v];
        const char *number = arena_printf(arena, "%zu", v + 1);
        const double middle = side * ((double)v + 0.5);

        draw_text(drawing, (struct xy){left - 4, top + middle},
                  (struct font){ANCHOR_END, .size = size},
                  listed     ? number
                  : numbered ? arena_printf(arena, "%s (%s)", name, number)
                             : name);
        draw_text(drawing, (struct xy){left + middle, top - (turned ? 3 : 3 + size / 2)},
                  (struct font){turned ? ANCHOR_START : ANCHOR_MIDDLE, size, .turned = turned},
                  numbered ? number : name);
        for (size_t a = 0; a < count; a++)
            draw_cell(drawing, &matrix->cells[v * count + a],
                      (struct xy){left + side * (double)a, top + side * (double)v}, side, reach,
                      hint_of(arena, matrix, v, a));
    }
    if (listed)
        for (size_t v = 0; v < count; v++)
            draw_text(drawing, (struct xy){0, drawing->most.y + size / 2},
                      (struct font){.size = fmin(size, DRAWING_FONT - 1)},
                      arena_printf(arena, "%zu: %s", v + 1, matrix->names.at[v]));
    draw_key(drawing, matrix, reach, fmax(width, left + extent));
}
