#include "report/study/figures.h"

#include <math.h>

#include "analysis/variants.h"
#include "base/quantity.h"
#include "report/study/curves.h"
#include "report/study/heat_map.h"
#include "report/study/intervals.h"
#include "report/study/search_figure.h"
#include "report/study/sharing.h"
#include "report/study/switchback.h"
#include "report/study/timeline.h"

/* The matrix of the group's slowdowns gives the names. */
static void fill_with_measure(struct arena *arena, struct matrix *matrix, struct slowdowns all,
                              struct mixes group)
{
    matrix_make_cells(arena, matrix);
    for (const struct slowdown *s = all.at; s < all.at + all.count; s++)
        if (s->mix >= group.mixes && s->mix < group.mixes + group.count)
            matrix_put(matrix, s->mix, s->member, s->change);
}

/* A matrix has every workload, even if --protect names the measure of one. */
static void draw_matrices(const struct canvas *c)
{
    SCOPED_ARENA(scratch);
    const size_t before = c->drawing->count;
    struct canvas of_all = *c;
    struct matrix matrix;

    of_all.subject.workload = NULL;

    const struct slowdowns all = canvas_slowdowns(&scratch, &of_all);
    FOR_EACH_GROUP (group, c->summary, c->mixes, true) {
        if (!all.count || !matrix_of(&scratch, c->summary, group, &matrix))
            continue;
        if (c->subject.measure)
            fill_with_measure(&scratch, &matrix, all, group);
        draw_heat_map(c->drawing, &matrix, setting_of(&scratch, group.mixes->condition), c->width);
    }
    if (c->drawing->count == before)
        return;
    draw_note(c->drawing, c->width,
              arena_printf(&scratch, "The victim's %s%s. The margin is %.3g%%.", canvas_title(c),
                           c->subject.measure ? ", turned so that above 1 is worse" : "",
                           100 * results_margin(c->summary->results)));
    canvas_note_doubts(c);
}

static bool is_limited(const struct summary *summary, const struct change *change)
{
    for (size_t i = 0; i < summary->results->requirements.count; i++)
        for (size_t c = 0; c < summary->assessments[i].count; c++)
            if (summary->assessments[i].checks[c].change == change)
                return true;
    return false;
}

/* A gate has no slowdowns but these. */
static struct slowdowns variants_over_default(struct arena *arena, const struct canvas *c)
{
    struct slowdowns all = {0};

    FOR_EACH_MIX (mix, &c->mixes) {
        if (!mix->versus)
            continue;
        FOR_EACH_COMPARED (member, mix->versus)
            FOR_EACH_CHANGE (change, member)
                if (!change->pooled_with && !isnan(change->ratio.value) &&
                    (c->subject.measure
                         ? change == subject_change(c->subject, member)
                         : member_is_judged_by(member, change) || is_limited(c->summary, change)))
                    APPEND(arena, all.at, all.count, {mix->versus, member, change});
    }
    return all;
}

static void draw_slowdowns(const struct canvas *c)
{
    SCOPED_ARENA(scratch);
    const struct slowdowns of_mixes = canvas_slowdowns(&scratch, c);
    const struct slowdowns all = of_mixes.count ? of_mixes : variants_over_default(&scratch, c);
    struct interval_row *rows = NEW_ARRAY(&scratch, struct interval_row, all.count);

    for (size_t i = 0; i < all.count; i++)
        rows[i] =
            (struct interval_row){slowdown_label(&scratch, all.at[i]), &all.at[i].change->judged,
                                  slowdown_doubts(all.at[i]), all.at[i].change};
    draw_intervals(c->drawing, rows, all.count, results_margin(c->summary->results),
                   of_mixes.count ? canvas_title(c) : "variant / default", c->width);
}

/* Without another workload than services, there is no cost to show. */
static void draw_ranking(const struct canvas *c, struct ranking ranking)
{
    SCOPED_ARENA(scratch);
    struct plot plot = {
        "cost: the others' greatest slowdown",
        .y_title = arena_concat(&scratch, "slowdown of ", c->summary->results->study.protect)};
    struct condition plain = *ranking.at->mix->condition;

    for (const struct ranked_variant *v = ranking.at; v < ranking.at + ranking.count; v++) {
        const struct estimate slowdown = change_shown(v->change);
        struct estimate cost = NO_ESTIMATE;
        struct curve curve = {.label = label_marked(&scratch, condition_variant(v->mix->condition),
                                                    v->rank ? v->mix->doubts : v->doubts)};

        FOR_EACH_MEASURED (member, v->mix)
            if (member != v->member && !(member->slowdown->ratio.value <= cost.value))
                cost = change_shown(member->slowdown);
        for (size_t i = 0; i < v->mix->count; i++)
            if (ranking_any_cost(ranking, i) && !(ranked_cost(v, i).value <= cost.value))
                cost = ranked_cost(v, i);
        if (isnan(cost.value))
            return;
        APPEND(&scratch, curve.points, curve.count,
               {cost.value, slowdown.value, slowdown.low, slowdown.high, .left = cost.low,
                .right = cost.high});
        APPEND(&scratch, plot.curves, plot.count, curve);
    }
    plain.variant = NULL;
    if (c->summary->ranking_count > 1)
        draw_text(c->drawing, (struct xy){0, c->drawing->most.y + 12}, (struct font){.bold = true},
                  condition_title(&scratch, &plain));
    canvas_plot_ratios(c, &plot, "");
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
    SEARCH,
    VARIANTS,
    SWEEP,
    COPIES,
    MATRIX,
    INTERVALS,
    PHASES,
    VALUES,
    ROUNDS,
    PICTURES
};

static const struct {
    const char *name;
    void (*draw)(const struct canvas *canvas);
    const char *title, *needs;
} figures[PICTURES] = {
    {"search", draw_search, "What is limited, by the parameter that was searched.",
     "--largest or --smallest, and a mix with a whole round"},
    {"variants", draw_variants,
     "Protection against cost. Lower protects better, and further left costs less.",
     "--protect, and another workload that is no service"},
    {"sweep", draw_sweeps, "Slowdown by each parameter of the sweep.", "a sweep"},
    {"copies", draw_copies, "Slowdown by the number of copies.", "--copies, with several numbers"},
    {"matrix", draw_matrices,
     "Each victim's slowdown beside each aggressor. = is negligible, and ( ) with stripes "
     "undecided.",
     "--mixes pairs, and no gate"},
    {"intervals", draw_slowdowns, "Slowdowns with their intervals. A hollow mark is undecided.",
     "a mix with a whole round"},
    {"phases", draw_phases, "The slowdown along each workload's run.",
     "--switchback, and a workload whose run takes six blocks or more"},
    {"values", draw_values, "The means themselves, alone and in the mix.", "a sweep, or --copies"},
    {"rounds", draw_rounds, "Every run, in the order of time.", "a mix with a whole round"},
};

void figures_add(struct document *document, const struct summary *summary, struct mixes mixes)
{
    for (enum picture kind = 0; kind < PICTURES; kind++) {
        struct drawing drawing = {document->arena, .title = figures[kind].title};

        figures[kind].draw(
            &(struct canvas){&drawing, summary, mixes, .width = DOCUMENT_FIGURE_WIDTH});
        document_add_figure(document, figures[kind].name, figures[kind].title, &drawing);
    }
}

/* From "NAME" or "NAME:MEASURE". `measure` stays as it is for the former. */
static bool find_figure(const char *text, enum picture *kind, const char **measure,
                        struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *colon = strchrnul(text, ':');
    const char *name = arena_strndup(&scratch, text, (size_t)(colon - text));
    struct strings known = {0};
    size_t position;

    for (size_t i = 0; i < PICTURES; i++)
        strings_add(&scratch, &known, figures[i].name);
    if (!parse_choice(name, known, &position, err))
        return FAIL_WITHIN(err, "--figure");
    *kind = (enum picture)position;
    if (*colon && (*kind == SEARCH || *kind == VARIANTS || *kind == PHASES || *kind == ROUNDS))
        return FAIL(err, STATUS_USAGE, "--figure: '%s' takes no measure. %s", name,
                    *kind == VARIANTS ? "Name that with --protect"
                    : *kind == SEARCH ? "Name that with --require"
                                      : "Leave it out");
    *measure = *colon ? colon + 1 : *measure;
    return true;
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

static bool check_measure(const struct summary *summary, const char *measure, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings known = {0};

    FOR_EACH_MIX (mix, summary) {
        const struct mix_summary *compared = mix_compared(mix);

        FOR_EACH_MEASURED (member, compared)
            FOR_EACH_CHANGE (change, member)
                if (!isnan(change->ratio.value))
                    strings_include(&scratch, &known, change->measure.name);
    }
    return !known.count || strings_have(known, measure) ||
           FAIL(err, STATUS_USAGE,
                "--figure: no workload has '%s' above zero, both alone and in the mix.%s Give one "
                "of: %s",
                measure, strings_suggest(&scratch, known, measure),
                strings_join(&scratch, known, ", "));
}

/* What --protect names, unless the slowdowns that have findings show that anyway. */
static struct subject protected_subject(struct arena *arena, const struct summary *summary,
                                        enum picture kind)
{
    const struct ranked_variant *any = summary->ranking_count ? summary->rankings->at : NULL;

    if (!any || (kind != MATRIX && member_is_judged_by(any->member, any->change)))
        return (struct subject){0};
    return subject_in_results(arena, summary->results->study.protect, summary->results);
}

static void draw_for_each_machine(struct drawing *drawing, const struct summary *summary,
                                  enum picture kind, struct subject subject)
{
    drawing->title = figures[kind].title;
    FOR_EACH_GROUP (mixes, summary, *summary, false) {
        const size_t before = drawing->count;

        figures[kind].draw(&(struct canvas){drawing, summary, mixes, DRAWING_COLUMN, subject});
        if (drawing->count == before)
            continue;
        draw_note(drawing, DRAWING_COLUMN, mixes_placement(drawing->arena, mixes));
        if (summary->results->catalogue.machine_count > 1)
            draw_note(drawing, DRAWING_COLUMN,
                      arena_concat(drawing->arena, "On ", mixes.mixes->condition->machine->label));
    }
}

bool figure_draw(struct drawing *drawing, const struct summary *summary, const char *name,
                 struct error *err)
{
    enum picture kind = 0;
    const char *measure = NULL;

    if (name && !find_figure(name, &kind, &measure, err))
        return false;
    if (measure ? !check_measure(summary, measure, err)
                : kind != ROUNDS && !check_protected(summary, err))
        return false;
    for (;; kind++) {
        draw_for_each_machine(drawing, summary, kind,
                              measure ? (struct subject){.measure = measure}
                                      : protected_subject(drawing->arena, summary, kind));
        if (drawing->count || name || kind == INTERVALS)
            return drawing->count || lacks(kind, err);
    }
}

bool figure_check(const struct design *design, const char *name, struct error *err)
{
    const struct choice_rules *rules = &design->options.choice;
    const bool has_slowdowns = !design_is_gate(design);
    const bool has_sweep = has_slowdowns && design->points->params.names.count;
    bool possible[PICTURES] = {
        [SEARCH] = design->search.parameter,
        [VARIANTS] = design->options.protect,
        [SWEEP] = has_sweep,
        [MATRIX] = has_slowdowns && (design->mix_count > 1 || rules->predict) && !rules->victim,
        [INTERVALS] = true,
        [PHASES] = design->options.switchback_ns,
        [ROUNDS] = true};
    const char *measure = NULL;
    enum picture kind;

    for (const struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++) {
        possible[MATRIX] &= mix->baseline_count == 2;
        possible[COPIES] |= has_slowdowns && mix->baseline_count != design->mixes->baseline_count;
    }
    possible[VALUES] = has_sweep || possible[COPIES];
    return !name ||
           (find_figure(name, &kind, &measure, err) && (possible[kind] || lacks(kind, err)));
}
