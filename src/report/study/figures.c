#include "report/study/figures.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "analysis/slowdown.h"
#include "metrics/value.h"
#include "output/chart.h"
#include "report/study/heat_map.h"
#include "report/study/intervals.h"
#include "report/study/timeline.h"

/* Each figure draws nothing if the mixes have nothing for it. */
struct canvas {
    struct drawing *drawing;
    const struct summary *summary;
    struct mixes mixes;
    double width;
    bool stands_alone; /* and not on a page, beside the tables of all slowdowns */
};

static struct slowdowns slowdowns_to_draw(struct arena *arena, const struct canvas *c)
{
    const struct slowdowns protected =
        slowdowns_protected(arena, c->summary, c->mixes.mixes, c->mixes.count);

    return c->stands_alone && protected.count
               ? protected
               : slowdowns_judged(arena, c->mixes.mixes, c->mixes.count);
}

static void note_doubts(const struct canvas *c)
{
    struct doubts doubts = {0};

    FOR_EACH_MIX (mix, &c->mixes)
        doubts_add(&doubts, mix->doubts);
    draw_doubts(c->drawing, doubts, c->width);
}

static void draw_matrices(const struct canvas *c)
{
    const size_t before = c->drawing->count;
    struct matrix matrix;

    FOR_EACH_GROUP (group, c->summary, c->mixes, true)
        if (matrix_of(c->drawing->arena, c->summary, group, &matrix))
            draw_heat_map(c->drawing, &matrix,
                          setting_of(c->drawing->arena, group.mixes->condition), c->width);
    if (c->drawing->count == before)
        return;
    draw_note(c->drawing, c->width,
              arena_printf(c->drawing->arena, "The victim's slowdown. The margin is %.3g%%.",
                           100 * results_margin(c->summary->results)));
    note_doubts(c);
}

static void draw_slowdowns(const struct canvas *c)
{
    SCOPED_ARENA(scratch);
    const struct slowdowns all = slowdowns_to_draw(&scratch, c);
    struct interval_row *rows = NEW_ARRAY(&scratch, struct interval_row, all.count);

    for (size_t i = 0; i < all.count; i++)
        rows[i] = (struct interval_row){slowdown_label(&scratch, all.at[i], SIZE_MAX),
                                        &all.at[i].change->judged, slowdown_doubts(all.at[i]),
                                        all.at[i].change};
    draw_intervals(c->drawing, rows, all.count, results_margin(c->summary->results), "slowdown",
                   c->width);
}

static const char *marked(struct arena *arena, const char *label, struct doubts doubts)
{
    return doubts_count(doubts) && !has_suffix(label, " !") ? arena_concat(arena, label, " !")
                                                            : label;
}

static void draw_plot(const struct canvas *c, struct plot *plot, const char *remark)
{
    plot->margin = results_margin(c->summary->results);
    chart_plot(c->drawing, plot, c->width);
    draw_note(c->drawing, c->width,
              arena_printf(c->drawing->arena,
                           "Each has its own 95%% interval. The band is the margin, %.3g%%.%s",
                           100 * plot->margin, remark));
    note_doubts(c);
}

static double number_of(const char *text)
{
    struct printed_value value;

    return value_parse(text, NULL, &value) ? value.number : NAN;
}

static int by_number(const void *a, const void *b)
{
    return ORDER(number_of(*(const char *const *)a), number_of(*(const char *const *)b));
}

/* Numbers ascend, since --extend may have added some between the others. */
static struct strings sweep_values(struct arena *arena, struct slowdowns all, size_t parameter)
{
    struct strings values = {0};
    struct map seen = {0};
    bool numbers = true;

    for (const struct slowdown *s = all.at;
         s < all.at + all.count && parameter < s->mix->condition->params->values.count; s++) {
        const char *value = s->mix->condition->params->values.at[parameter];

        if (map_add(arena, &seen, text_key(value)))
            strings_add(arena, &values, value);
        numbers &= !isnan(number_of(value));
    }
    if (numbers && values.count)
        qsort(values.at, values.count, sizeof *values.at, by_number);
    return values;
}

static int from_the_left(const void *a, const void *b)
{
    return ORDER(((const struct chart_point *)a)->x, ((const struct chart_point *)b)->x);
}

static void draw_sweep(const struct canvas *c, struct slowdowns all, size_t parameter)
{
    enum {
        MOST_CURVES = 28
    };
    SCOPED_ARENA(scratch);
    struct plot plot = {all.at->mix->condition->params->names.at[parameter], "slowdown",
                        .categories = sweep_values(&scratch, all, parameter),
                        .curves = NEW_ARRAY(&scratch, struct curve, MOST_CURVES)};
    struct map curves = {0};
    struct map categories = {0};
    bool cut = false;

    for (size_t x = 0; x < plot.categories.count; x++)
        *map_number(&scratch, &categories, text_key(plot.categories.at[x])) = x;

    for (const struct slowdown *s = all.at;
         s < all.at + all.count && parameter < s->mix->condition->params->values.count; s++) {
        const char *value = s->mix->condition->params->values.at[parameter];
        const char *label = slowdown_label(&scratch, *s, parameter);
        const struct estimate ratio = s->change->ratio;
        size_t *position = map_number(&scratch, &curves, text_key(label));

        if (!*position && plot.count < MOST_CURVES) {
            plot.curves[plot.count++].label = label;
            *position = plot.count;
        }
        cut |= !*position;
        if (!*position)
            continue;

        struct curve *curve = &plot.curves[*position - 1];
        curve->label = marked(&scratch, curve->label, slowdown_doubts(*s));
        APPEND(&scratch, curve->points, curve->count,
               {(double)map_find_number(&categories, text_key(value)), ratio.value,
                .low = ratio.low, .high = ratio.high});
    }
    for (struct curve *curve = plot.curves; curve < plot.curves + plot.count; curve++)
        qsort(curve->points, curve->count, sizeof *curve->points, from_the_left);
    draw_plot(c, &plot, cut ? " Only the first curves are drawn." : "");
}

static void draw_sweeps(const struct canvas *c)
{
    SCOPED_ARENA(scratch);
    const struct slowdowns all = slowdowns_to_draw(&scratch, c);

    if (!all.count)
        return;
    for (size_t i = 0; i < all.at->mix->condition->params->names.count; i++)
        draw_sweep(c, all, i);
}

/* Without other workloads that are measured, there is no cost to show. */
static void draw_ranking(const struct canvas *c, struct ranking ranking)
{
    SCOPED_ARENA(scratch);
    struct plot plot = {
        "cost: the others' greatest slowdown",
        .y_title = arena_concat(&scratch, "slowdown of ", c->summary->results->study.protect)};
    struct condition plain = *ranking.at->mix->condition;

    for (const struct ranked_variant *v = ranking.at; v < ranking.at + ranking.count; v++) {
        const struct estimate slowdown = v->change->ratio;
        struct estimate cost = NO_ESTIMATE;
        struct curve curve = {.label = marked(&scratch, condition_variant(v->mix->condition),
                                              v->rank ? v->mix->doubts : v->doubts)};

        FOR_EACH_MEASURED (member, v->mix)
            if (member != v->member && !(member->slowdown->ratio.value <= cost.value))
                cost = member->slowdown->ratio;
        if (isnan(cost.value))
            return;
        APPEND(&scratch, curve.points, curve.count,
               {cost.value, slowdown.value, slowdown.low, slowdown.high, cost.low, cost.high});
        APPEND(&scratch, plot.curves, plot.count, curve);
    }
    plain.variant = NULL;
    if (c->summary->ranking_count > 1)
        draw_text(c->drawing, (struct xy){0, c->drawing->most.y + 12}, (struct font){.bold = true},
                  condition_title(&scratch, &plain));
    draw_plot(c, &plot, "");
}

static void draw_variants(const struct canvas *c)
{
    for (const struct ranking *r = c->summary->rankings;
         r < c->summary->rankings + c->summary->ranking_count; r++)
        if (r->at->mix->condition->machine == c->mixes.mixes->condition->machine)
            draw_ranking(c, *r);
}

static void draw_rounds(const struct canvas *c)
{
    draw_timeline(c->drawing, c->summary->results, c->mixes.mixes->condition->machine, c->width);
}

/* In the order of the page, and of preference. */
enum picture {
    VARIANTS,
    SWEEP,
    MATRIX,
    INTERVALS,
    ROUNDS,
    PICTURES
};

static const struct {
    const char *name;
    void (*draw)(const struct canvas *canvas);
    const char *title, *needs;
} figures[PICTURES] = {
    {"variants", draw_variants,
     "Protection against cost. Lower protects better, and further left costs less.",
     "--protect, and another workload that is measured"},
    {"sweep", draw_sweeps, "Slowdown by each parameter of the sweep.", "a sweep"},
    {"matrix", draw_matrices,
     "Each victim's slowdown beside each aggressor. = is negligible, and ( ) undecided.",
     "--mixes pairs"},
    {"intervals", draw_slowdowns, "Slowdowns with their intervals. A hollow mark is undecided.",
     "a mix with a whole round"},
    {"rounds", draw_rounds, "Every run, in the order of time.", "a mix with a whole round"},
};

void figures_add(struct document *document, const struct summary *summary, struct mixes mixes)
{
    for (enum picture kind = 0; kind < PICTURES; kind++) {
        struct drawing drawing = {document->arena, .title = figures[kind].title};

        figures[kind].draw(
            &(struct canvas){&drawing, summary, mixes, DOCUMENT_FIGURE_WIDTH, false});
        document_add_figure(document, figures[kind].name, figures[kind].title, &drawing);
    }
}

static bool find_figure(const char *name, enum picture *kind, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings known = {0};

    for (*kind = 0; *kind < PICTURES; ++*kind) {
        if (strcasecmp(name, figures[*kind].name) == 0)
            return true;
        strings_add(&scratch, &known, figures[*kind].name);
    }
    return FAIL(err, STATUS_USAGE, "--figure: there is no '%s'.%s Give one of: %s", name,
                strings_suggest(&scratch, known, name), strings_join(&scratch, known, ", "));
}

static bool lacks(enum picture kind, struct error *err)
{
    return FAIL(err, STATUS_USAGE,
                "the figure '%s' needs %s. Choose another --figure, or another format",
                figures[kind].name, figures[kind].needs);
}

/* Another measure must not be drawn in the place of the one that was asked for. */
static bool check_protected(const struct summary *summary, struct error *err)
{
    const char *protect = summary->results->study.protect;

    return !protect || !summary->count || summary->ranking_count ||
           FAIL(err, STATUS_USAGE,
                "no mix has a slowdown of '%s' to draw. It must be measured, and above zero, both "
                "alone and in the mix. Choose another with --protect",
                protect);
}

bool figure_draw(struct drawing *drawing, const struct summary *summary, const char *name,
                 struct error *err)
{
    enum picture kind = 0;

    if (name && !find_figure(name, &kind, err))
        return false;
    if (kind != MATRIX && kind != ROUNDS && !check_protected(summary, err))
        return false;
    for (;; kind++) {
        drawing->title = figures[kind].title;
        FOR_EACH_GROUP (mixes, summary, *summary, false) {
            const size_t before = drawing->count;

            figures[kind].draw(&(struct canvas){drawing, summary, mixes, DRAWING_COLUMN, true});
            if (drawing->count > before && summary->results->catalogue.machine_count > 1)
                draw_note(
                    drawing, DRAWING_COLUMN,
                    arena_concat(drawing->arena, "On ", mixes.mixes->condition->machine->label));
        }
        if (drawing->count || name || kind == INTERVALS)
            return drawing->count || lacks(kind, err);
    }
}

bool figure_check(const struct design *design, const char *name, struct error *err)
{
    bool possible[PICTURES] = {[VARIANTS] = design->options.protect,
                               [SWEEP] = design->points->params.names.count,
                               [MATRIX] =
                                   (design->mix_count > 1 || design->options.choice.predict) &&
                                   !design->options.choice.victim,
                               [INTERVALS] = true,
                               [ROUNDS] = true};
    enum picture kind;

    for (size_t i = 0; i < design->mix_count; i++)
        possible[MATRIX] &= design->mixes[i].baseline_count == 2;
    return !name || (find_figure(name, &kind, err) && (possible[kind] || lacks(kind, err)));
}
