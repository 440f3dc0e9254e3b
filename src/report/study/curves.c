#include "report/study/curves.h"

#include <math.h>
#include <stdlib.h>

#include "base/quantity.h"
#include "metrics/value.h"
#include "report/run/readouts.h"

enum {
    MOST_CURVES = 28
};

/* One slowdown, with its place along the x axis and the curve that it belongs to. */
struct placed {
    struct slowdown slowdown;
    const char *x, *label;
    const char *label_alone; /* of the curve that its baseline belongs to */
};

struct series {
    const char *title;
    struct placed *at;
    size_t count;
};

static const char *name_and_measure(struct arena *arena, struct slowdown s)
{
    return s.change->measure.kind == MEASURE_WALL
               ? s.member->name
               : arena_printf(arena, "%s %s", s.member->name, s.change->measure.name);
}

static const char *label_alone(struct arena *arena, struct slowdown s, const char *except)
{
    const struct params *params = s.member->alone->params;
    const char *label = arena_concat(arena, name_and_measure(arena, s), " alone");

    for (size_t i = 0; i < params->names.count; i++)
        if (!same_optional(params->names.at[i], except))
            label =
                arena_printf(arena, "%s, %s=%s", label, params->names.at[i], params->values.at[i]);
    return label;
}

/* Whether each mix has as many of the workload as the parameter says. */
static bool counts_copies(struct slowdowns all, const char *parameter, const char *name)
{
    for (const struct slowdown *s = all.at; s < all.at + all.count; s++) {
        const char *value = params_find(*s->mix->condition->params, parameter);
        uint64_t copies = 0, wanted;

        for (size_t i = 0; i < s->mix->count; i++)
            copies += same(s->mix->members[i].name, name);
        if (copies && !(value && parse_unsigned(value, 10, &wanted) && wanted == copies))
            return false;
    }
    return true;
}

static struct strings copied_by(struct arena *arena, struct slowdowns all, const char *parameter)
{
    struct strings names = {0};
    struct strings copied = {0};

    for (const struct slowdown *s = all.at; s < all.at + all.count; s++)
        for (size_t i = 0; i < s->mix->count; i++)
            strings_add_once(arena, &names, "%s", s->mix->members[i].name);
    for (size_t i = 0; i < names.count; i++)
        if (counts_copies(all, parameter, names.at[i]))
            strings_add(arena, &copied, names.at[i]);
    return copied;
}

static struct series by_parameter(struct arena *arena, struct slowdowns all, size_t parameter)
{
    struct series series = {.title = all.at->mix->condition->params->names.at[parameter]};
    const struct swept swept = {parameter, copied_by(arena, all, series.title)};

    for (const struct slowdown *s = all.at; s < all.at + all.count; s++) {
        const char *value = params_find(*s->mix->condition->params, series.title);

        if (value)
            APPEND(arena, series.at, series.count,
                   {*s, value, slowdown_label_along(arena, *s, swept),
                    label_alone(arena, *s, series.title)});
    }
    return series;
}

/* It is empty unless each mix has copies of one workload, and their numbers differ. */
static struct series by_copies(struct arena *arena, struct slowdowns all)
{
    struct series series = {.title = "copies"};
    bool numbers_differ = false;

    for (const struct slowdown *s = all.at; s < all.at + all.count; s++) {
        const char *setting = setting_of(arena, s->mix->condition);
        size_t copies = 0;

        FOR_EACH_MEASURED (member, s->mix) {
            if (!same(member->name, s->member->name))
                return (struct series){0};
            copies++;
        }
        /* Most measures are not pooled, and the first copy stands for all. */
        if (s->member != mix_first_copy(s->mix, s->member))
            continue;
        APPEND(arena, series.at, series.count,
               {*s, arena_printf(arena, "%zu", copies),
                arena_printf(arena, "%s%s%s", name_and_measure(arena, *s), *setting ? ", " : "",
                             setting),
                label_alone(arena, *s, NULL)});
        numbers_differ |= !same(series.at->x, series.at[series.count - 1].x);
    }
    return numbers_differ ? series : (struct series){0};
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
static struct strings categories_of(struct arena *arena, struct series series)
{
    struct strings values = {0};
    struct map seen = {0};
    bool numbers = true;

    for (const struct placed *p = series.at; p < series.at + series.count; p++) {
        if (map_add(arena, &seen, text_key(p->x)))
            strings_add(arena, &values, p->x);
        numbers &= !isnan(number_of(p->x));
    }
    if (numbers && values.count)
        qsort(values.at, values.count, sizeof *values.at, by_number);
    return values;
}

/* A plot, while its points are gathered. */
struct sketch {
    struct arena *arena;
    struct plot plot;
    struct map curves, categories; /* their positions, from 1 and from 0 */
    struct map points;             /* the set of those that are drawn */
    bool is_cut;
};

static struct sketch sketch_of(struct arena *arena, struct series series, const char *y_title)
{
    struct sketch sketch = {arena, .plot = {series.title, y_title, categories_of(arena, series),
                                            .curves = NEW_ARRAY(arena, struct curve, MOST_CURVES)}};

    for (size_t x = 0; x < sketch.plot.categories.count; x++)
        *map_number(arena, &sketch.categories, text_key(sketch.plot.categories.at[x])) = x;
    return sketch;
}

/* A curve takes only the first point at each place. */
static void sketch_add(struct sketch *sketch, const char *label, struct doubts doubts,
                       const char *category, struct estimate y)
{
    struct plot *plot = &sketch->plot;
    const size_t x = map_find_number(&sketch->categories, text_key(category));
    size_t *position = map_number(sketch->arena, &sketch->curves, text_key(label));

    if (!*position && plot->count < MOST_CURVES) {
        plot->curves[plot->count++].label = label;
        *position = plot->count;
    }
    sketch->is_cut |= !*position;
    if (!*position || !map_add(sketch->arena, &sketch->points, NUMBER_KEY(*position, x)))
        return;

    struct curve *curve = &plot->curves[*position - 1];
    curve->label = label_marked(sketch->arena, curve->label, doubts);
    APPEND(sketch->arena, curve->points, curve->count,
           {(double)x, y.value, .low = y.low, .high = y.high});
}

static int from_the_left(const void *a, const void *b)
{
    return ORDER(((const struct chart_point *)a)->x, ((const struct chart_point *)b)->x);
}

/* Gives a remark for its note. */
static const char *sketch_finish(const struct sketch *sketch)
{
    const struct plot *plot = &sketch->plot;

    for (struct curve *curve = plot->curves; curve < plot->curves + plot->count; curve++)
        qsort(curve->points, curve->count, sizeof *curve->points, from_the_left);
    return sketch->is_cut ? " Only the first curves are drawn." : "";
}

static void draw_ratios(const struct canvas *c, struct series series)
{
    SCOPED_ARENA(scratch);
    struct sketch sketch = sketch_of(&scratch, series, canvas_title(c));

    for (const struct placed *p = series.at; p < series.at + series.count; p++)
        sketch_add(&sketch, p->label, slowdown_doubts(p->slowdown), p->x,
                   change_shown(p->slowdown.change));
    if (series.count)
        canvas_plot_ratios(c, &sketch.plot, sketch_finish(&sketch));
}

/* Of those in the series that have the measure of `first`. */
static void draw_means(const struct canvas *c, struct series series, const struct change *first)
{
    SCOPED_ARENA(scratch);
    const struct scale scale = scale_for(&first->measure, fmax(first->before, first->after));
    const char *label = readout_of_measure(&scratch, &first->measure).label;
    struct sketch sketch =
        sketch_of(&scratch, series,
                  *scale.unit ? arena_printf(&scratch, "%s (%s)", label, scale.unit) : label);

    for (const struct placed *p = series.at; p < series.at + series.count; p++) {
        const struct change *change = p->slowdown.change;
        const struct estimate ratio = change_quotient(change, change_shown(change));
        const double alone = change->before * scale.factor;

        if (!same(change->measure.name, first->measure.name) ||
            !same(change->measure.unit, first->measure.unit))
            continue;
        /* An interval from few rounds is cut, so that the means stay readable. */
        sketch_add(&sketch, p->label, slowdown_doubts(p->slowdown), p->x,
                   (struct estimate){alone * ratio.value, alone * ratio.low,
                                     alone * fmin(ratio.high, 3 * ratio.value)});
        sketch_add(&sketch, p->label_alone, (struct doubts){0}, p->x,
                   (struct estimate){alone, NAN, NAN});
    }

    const char *remark = sketch_finish(&sketch);
    chart_plot(c->drawing, &sketch.plot, c->width);
    draw_note(
        c->drawing, c->width,
        arena_concat(&scratch,
                     "Means, with the 95% interval of the slowdown applied to the mean alone.",
                     remark));
    canvas_note_doubts(c);
}

static void draw_each_measure(const struct canvas *c, struct series series)
{
    SCOPED_ARENA(scratch);
    struct map drawn = {0};

    for (const struct placed *p = series.at; p < series.at + series.count; p++) {
        const struct measure *measure = &p->slowdown.change->measure;

        if (map_add(&scratch, &drawn,
                    text_key(arena_printf(&scratch, "%s %s", measure->name, measure->unit))))
            draw_means(c, series, p->slowdown.change);
    }
}

static void draw_by_parameters(const struct canvas *c,
                               void (*draw)(const struct canvas *, struct series))
{
    SCOPED_ARENA(scratch);
    const struct slowdowns all = canvas_slowdowns(&scratch, c);

    if (all.count)
        for (size_t i = 0; i < all.at->mix->condition->params->names.count; i++)
            draw(c, by_parameter(&scratch, all, i));
}

void draw_sweeps(const struct canvas *c)
{
    draw_by_parameters(c, draw_ratios);
}

void draw_copies(const struct canvas *c)
{
    SCOPED_ARENA(scratch);

    draw_ratios(c, by_copies(&scratch, canvas_slowdowns(&scratch, c)));
}

void draw_values(const struct canvas *c)
{
    SCOPED_ARENA(scratch);

    draw_by_parameters(c, draw_each_measure);
    draw_each_measure(c, by_copies(&scratch, canvas_slowdowns(&scratch, c)));
}
