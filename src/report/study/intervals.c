#include "report/study/intervals.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/chart.h"

enum {
    MOST_ROWS = 40,
    MOST_DOTS = 100,
    FINDING_ROOM = 92,
    ROW = 16,
    LABEL_ROW = 11
};

static size_t rounds_of(const struct interval_row *row)
{
    return row->change ? row->change->terms.count : 0;
}

/* What is shown to differ comes before what only seems to. */
static int furthest_first(const void *left, const void *right)
{
    const struct judgement *a = ((const struct interval_row *)left)->judged;
    const struct judgement *b = ((const struct interval_row *)right)->judged;
    const bool a_differs = a->verdict > EFFECT_UNRESOLVED;
    const bool b_differs = b->verdict > EFFECT_UNRESOLVED;

    if (a_differs != b_differs)
        return a_differs ? -1 : 1;
    return ORDER(fabs(b->looks.latest.mean), fabs(a->looks.latest.mean));
}

static void draw_row(struct drawing *drawing, const struct interval_row *row, struct axis axis,
                     double y)
{
    const enum finding finding = row->judged->finding;
    const struct estimate bounds = row->judged->bounds;
    const uint32_t colour = finding == FINDING_UNDECIDED ? COLOUR_GREY
                            : !finding || finding == FINDING_NEGLIGIBLE
                                ? COLOUR_INK
                                : chart_colour(finding == FINDING_SLOWER);
    const struct pen pen = {colour, finding == FINDING_UNDECIDED ? 0.9 : 1.6, 0};

    for (size_t r = 0; r < rounds_of(row); r += rounds_of(row) / MOST_DOTS + 1)
        draw_dot(
            drawing,
            (struct xy){axis_place(axis, change_in_round(row->change, r)), y + (r % 2 ? 4 : -4)}, 1,
            0x999999, (struct pen){0});
    if (!isnan(bounds.low))
        draw_line(drawing, (struct xy){axis_place(axis, bounds.low), y},
                  (struct xy){axis_place(axis, bounds.high), y}, pen);
    draw_dot(drawing, (struct xy){axis_place(axis, bounds.value), y}, 2.5,
             finding == FINDING_UNDECIDED ? COLOUR_PAPER : colour, pen);
    draw_text(drawing, (struct xy){axis.to + 6, y},
              (struct font){.size = DRAWING_FONT - 1,
                            .colour = finding == FINDING_UNDECIDED ? COLOUR_GREY : COLOUR_INK},
              arena_printf(drawing->arena, "%.2f%s %s", bounds.value,
                           doubts_count(row->doubts) ? "!" : "",
                           finding ? finding_name(finding) : ""));
}

/* An interval from two rounds may span decades. It is cut, so that the estimates stay readable. */
static struct axis axis_for(const struct interval_row *rows, size_t count, double margin,
                            double from, double to)
{
    double low = 1 / (1 + margin), high = 1 + margin;

    for (const struct interval_row *row = rows; row < rows + count; row++) {
        const struct estimate bounds = row->judged->bounds;

        low = fmin(low, isnan(bounds.low) ? bounds.value : fmax(bounds.low, bounds.value / 3));
        high = fmax(high, isnan(bounds.high) ? bounds.value : fmin(bounds.high, bounds.value * 3));
        for (size_t r = 0; r < rounds_of(row); r++) {
            low = fmin(low, change_in_round(row->change, r));
            high = fmax(high, change_in_round(row->change, r));
        }
    }
    return axis_over(low, high, from, to, true);
}

void draw_intervals(struct drawing *drawing, struct interval_row *rows, size_t count, double margin,
                    const char *title, double width)
{
    const size_t shown = MIN(count, MOST_ROWS);
    const struct font font = {.size = DRAWING_FONT - 1};
    struct doubts doubts = {0};
    double widest = 0;

    if (!count)
        return;
    if (shown < count)
        qsort(rows, count, sizeof *rows, furthest_first);
    for (size_t i = 0; i < shown; i++)
        widest = fmax(widest, text_width(rows[i].label, font.size));

    /* Long labels stand above their rows, and very long ones on two lines. */
    const bool beside = widest < 0.36 * width;
    const bool broken = widest > width;
    const double step = ROW + LABEL_ROW * (!beside + broken);
    const double top = drawing->most.y + 4, bottom = top + step * (double)shown;
    const struct axis axis =
        axis_for(rows, shown, margin, beside ? widest + 6 : 8, width - FINDING_ROOM);
    const double band = axis_place(axis, 1 / (1 + margin));
    draw_box(drawing, (struct xy){band, top},
             (struct xy){axis_place(axis, 1 + margin) - band, bottom - top}, COLOUR_PALE,
             (struct pen){0}, NULL);

    axis_draw_below(drawing, axis, bottom, top, title);
    draw_line(drawing, (struct xy){axis_place(axis, 1), top},
              (struct xy){axis_place(axis, 1), bottom}, (struct pen){COLOUR_GREY, 0.6, 2});
    for (size_t i = 0; i < shown; i++) {
        const double y = top + step * (double)(i + 1) - ROW / 2.0;
        const char *label = rows[i].label;
        const char *rest = broken ? strstr(label, " beside ") : NULL;

        if (rest)
            draw_text(drawing, (struct xy){0, y - 2 * LABEL_ROW}, font,
                      arena_strndup(drawing->arena, label, (size_t)(rest - label)));
        draw_text(drawing, (struct xy){0, beside ? y : y - LABEL_ROW}, font,
                  rest ? rest + 1 : label);
        draw_row(drawing, &rows[i], axis, y);
        doubts_add(&doubts, rows[i].doubts);
    }
    draw_note(drawing, width,
              arena_printf(drawing->arena, "%s%s The band is the margin, %.3g%%.%s",
                           shown < count ? arena_printf(drawing->arena, "The %zu greatest of %zu. ",
                                                        shown, count)
                                         : "",
                           rows->judged->finding ? "The 95% intervals hold all at once."
                                                 : "Each has its own 95% interval.",
                           100 * margin, rounds_of(rows) ? " Dots are rounds." : ""));
    draw_doubts(drawing, doubts, width);
}

void draw_doubts(struct drawing *drawing, struct doubts doubts, double width)
{
    if (doubts_count(doubts))
        draw_note(
            drawing, width,
            arena_concat(drawing->arena, "! in doubt: ", doubts_text(drawing->arena, doubts)));
}
