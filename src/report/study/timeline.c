#include "report/study/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/switchback.h"
#include "output/chart.h"
#include "report/run/readouts.h"

enum {
    MOST_PANELS = 60,
    MOST_DOTS = 1000, /* of one panel */
    MOST_IN_COLUMN = 10,
    PANEL_HEIGHT = 40,
    TITLE_HEIGHT = 18,
    TICK_ROOM = 52,
    NARROWEST = 240
};

struct panel {
    const char *name;
    const struct measure *measure;
    struct timed_value {
        double position, value;
        bool in_mix;
    } * samples;
    size_t count;
};

struct panels {
    struct panel *at;
    size_t count;
    struct map positions; /* from 1 */
};

static int earliest_first(const void *left, const void *right)
{
    const struct trial_result *a = *(const struct trial_result *const *)left;
    const struct trial_result *b = *(const struct trial_result *const *)right;

    return a->started != b->started ? ORDER(a->started, b->started) : ORDER(a->number, b->number);
}

static int by_name(const void *left, const void *right)
{
    const struct panel *a = left;
    const struct panel *b = right;

    return !same(a->name, b->name)                ? strverscmp(a->name, b->name)
           : a->measure->kind != b->measure->kind ? ORDER(a->measure->kind, b->measure->kind)
                                                  : strverscmp(a->measure->name, b->measure->name);
}

static void add_samples(struct arena *arena, struct panels *panels, const struct observation *o,
                        bool with_wall, struct timed_value sample)
{
    SCOPED_ARENA(scratch);
    const char *name = o->alone->members->name;

    if (o->alone->members->role != ROLE_MEASURED)
        return;
    for (size_t i = 0; i < o->measures->count; i++) {
        const struct measure *measure = &o->measures->at[i];
        const char *key = arena_printf(&scratch, "%s\n%s", name, measure->name);

        if ((!(with_wall && measure->kind == MEASURE_WALL) && measure->kind != MEASURE_METRIC) ||
            !(o->values[i].value > 0))
            continue;

        size_t *position = map_number(arena, &panels->positions, text_key(key));
        if (!*position) {
            APPEND(arena, panels->at, panels->count, {name, .measure = measure});
            *position = panels->count;
        }
        sample.value = o->values[i].value;
        APPEND(arena, panels->at[*position - 1].samples, panels->at[*position - 1].count, sample);
    }
}

/* Each period of a switchback stands for a run. */
static void add_run(struct arena *arena, struct panels *panels, const struct trial_result *trial,
                    size_t *runs)
{
    const size_t count = trial->switchback ? trial->switchback->period_count : 1;

    for (size_t p = 0; p < count; p++, ++*runs) {
        const struct trial_result *run =
            trial->switchback ? &trial->switchback->periods[p].run : trial;

        for (size_t i = 0; i < run->count; i++)
            add_samples(arena, panels, &run->observations[i], !trial->switchback,
                        (struct timed_value){(double)*runs, 0, run->kind == TRIAL_MIX});
    }
}

static void draw_panel(struct drawing *drawing, const struct panel *panel, struct xy corner,
                       double width, size_t runs)
{
    struct arena *arena = drawing->arena;
    const struct font ticks = {ANCHOR_END, DRAWING_FONT - 2, .colour = COLOUR_GREY};
    const double top = corner.y + TITLE_HEIGHT;
    double ends[] = {INFINITY, 0};

    for (size_t i = 0; i < panel->count; i++) {
        ends[0] = fmin(ends[0], panel->samples[i].value);
        ends[1] = fmax(ends[1], panel->samples[i].value);
    }

    const struct axis x =
        axis_over(0, (double)runs, corner.x + TICK_ROOM, corner.x + width - 6, false);
    const struct axis y = axis_over(ends[0], ends[1], top + PANEL_HEIGHT, top, true);
    draw_text(drawing, (struct xy){corner.x, top - 7}, (struct font){.size = DRAWING_FONT - 1},
              arena_printf(arena, "%s: %s", panel->name,
                           readout_of_measure(arena, panel->measure).label));
    draw_box(drawing, (struct xy){x.from - 2, top}, (struct xy){x.to - x.from + 2, PANEL_HEIGHT},
             COLOUR_PAPER, (struct pen){COLOUR_GRID, 0.6, 0}, NULL);
    for (size_t i = 0; i < (ends[1] > 1.01 * ends[0] ? 2U : 1U); i++)
        draw_text(drawing, (struct xy){x.from - 4, axis_place(y, ends[i]) + (i ? 2 : -2)}, ticks,
                  measure_text(arena, *panel->measure, ends[i]));
    for (size_t i = 0; i < panel->count; i += panel->count / MOST_DOTS + 1) {
        const struct timed_value sample = panel->samples[i];

        draw_dot(drawing, (struct xy){axis_place(x, sample.position), axis_place(y, sample.value)},
                 sample.in_mix ? 1.3 : 1.8, sample.in_mix ? chart_colour(1) : COLOUR_PAPER,
                 (struct pen){COLOUR_INK, sample.in_mix ? 0 : 0.5, 0});
    }
}

void draw_timeline(struct drawing *drawing, const struct results *results,
                   const struct machine *machine, double width)
{
    SCOPED_ARENA(scratch);
    const size_t count = results->runs.timed.count;
    const struct trial_result **trials =
        arena_copy(&scratch, results->runs.timed.at, count, sizeof(struct trial_result *));
    struct panels panels = {0};

    const char *what = results_are_switched(results) ? "periods" : "runs";
    size_t runs = 0;
    bool partial;
    double widest = NARROWEST;

    qsort(trials, count, sizeof(struct trial_result *), earliest_first);
    for (size_t t = 0; t < count; t++)
        if (trials[t]->condition->machine == machine && !trials[t]->failure)
            add_run(&scratch, &panels, trials[t], &runs);
    if (!panels.count)
        return;
    qsort(panels.at, panels.count, sizeof *panels.at, by_name);

    const size_t shown = panels.count < MOST_PANELS ? panels.count : MOST_PANELS;
    partial = shown < panels.count;
    for (size_t i = 0; i < shown; i++) {
        widest = fmax(widest, text_width(panels.at[i].name, DRAWING_FONT - 1) + 70);
        partial |= panels.at[i].count >= MOST_DOTS;
    }

    const size_t columns =
        shown <= MOST_IN_COLUMN ? 1 : (size_t)fmax(2.1 * DRAWING_COLUMN / widest, 1);
    const double each = columns > 1 ? widest : width - 4;
    const double top = drawing->most.y;
    for (size_t i = 0; i < shown; i++) {
        const size_t row = i / columns;

        draw_panel(drawing, &panels.at[i],
                   (struct xy){each * (double)(i % columns),
                               top + (TITLE_HEIGHT + PANEL_HEIGHT) * (double)row},
                   each, runs);
    }
    drawing->most.y += 4;
    draw_note(drawing, width,
              arena_printf(&scratch,
                           "From left to right, the %zu %s in the order of time. Rings are %s "
                           "alone, and dots are %s in a mix.%s",
                           runs, what, what, what,
                           partial ? " There are too many to draw all." : ""));
}
