#include "report/study/charts.h"

#include <math.h>
#include <stdlib.h>

#include "output/chart.h"
#include "output/markup.h"

/* From blue through white to vermilion, for a `heat` from -1 to 1. */
static const char *heat_colour(struct arena *arena, double heat)
{
    static const double ends[2][3] = {{0x00, 0x72, 0xb2}, {0xc4, 0x46, 0x00}};
    const double *end = ends[heat > 0];
    const double depth = fmin(fabs(heat), 1);

    return arena_printf(arena, "rgb(%.0f,%.0f,%.0f)", 255 + depth * (end[0] - 255),
                        255 + depth * (end[1] - 255), 255 + depth * (end[2] - 255));
}

static void draw_cell(FILE *out, const struct matrix *matrix, size_t index,
                      struct chart_point corner, double side, double reach)
{
    SCOPED_ARENA(scratch);
    const struct member_summary *member = matrix->cells[index];
    const bool open = !member || member->slowdown->judged.finding == FINDING_UNDECIDED;
    const double heat = member ? log(member->slowdown->ratio.value) / reach : 0;

    fprintf(out, "<rect x='%.0f' y='%.0f' width='%.0f' height='%.0f' fill='%s' stroke='#ccc'>",
            corner.x, corner.y, side, side, heat_colour(&scratch, heat));
    if (member)
        html_element(
            out, "title",
            arena_printf(&scratch, "%s beside %s: %.3f (%s), %s", member->name,
                         matrix->names.at[index % matrix->names.count],
                         member->slowdown->ratio.value,
                         cell_text(&scratch, ESTIMATE_CELL(CELL_INTERVAL, member->slowdown->ratio)),
                         finding_name(member->slowdown->judged.finding)));
    fputs("</rect>\n", out);
    chart_text(
        out, corner.x + side / 2, corner.y + side / 2 + 4,
        arena_printf(
            &scratch,
            "text-anchor='middle' pointer-events='none' font-size='%d' fill='%s' font-weight='%s'",
            side > 45 ? 14 : 11, fabs(heat) > 0.7 ? "#fff" : "#111", open ? "normal" : "bold"),
        member ? arena_printf(&scratch, open ? "(%.2f)%s" : "%.2f%s", member->slowdown->ratio.value,
                              doubts_count(member->doubts) ? "!" : "")
               : "-");
}

static void draw_scale(FILE *out, double x, double top, double height, double reach)
{
    enum {
        STEPS = 21
    };
    SCOPED_ARENA(scratch);

    for (int i = 0; i < STEPS; i++) {
        const double heat = 1 - 2.0 * i / (STEPS - 1);
        const double y = top + height * i / STEPS;

        fprintf(out, "<rect x='%.0f' y='%.1f' width='14' height='%.1f' fill='%s'/>\n", x, y,
                height / STEPS + 0.5, heat_colour(&scratch, heat));
        if (i % 5 == 0)
            chart_text(out, x + 19, y + height / STEPS / 2 + 4, "",
                       arena_printf(&scratch, "%.2f", exp(heat * reach)));
    }
    chart_text(out, x, top - 8, "", "slowdown");
}

void charts_heat_map(struct document *document, const struct matrix *matrix, const char *setting)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(chart);
    const size_t count = matrix->names.count;
    const double side = count <= 6 ? 72 : count <= 12 ? 52 : 38;
    const double left = chart_label_width(matrix->names) + 40;
    const double top = 0.72 * chart_label_width(matrix->names) + 44;
    const double extent = side * (double)count;
    double reach = log(1.25); /* so that noise alone stays pale */

    for (size_t i = 0; i < count * count; i++)
        reach = matrix->cells[i] ? fmax(reach, fabs(log(matrix->cells[i]->slowdown->ratio.value)))
                                 : reach;
    chart_begin(chart.stream, left + extent + fmax(110, top), top + fmax(extent, 130) + 10,
                "Slowdown of each victim beside each aggressor");
    chart_text(chart.stream, left + extent / 2, 16, "text-anchor='middle' font-size='13'",
               "aggressor");
    chart_text(chart.stream, -top - extent / 2, 16,
               "transform='rotate(-90)' text-anchor='middle' font-size='13'", "victim");
    for (size_t v = 0; v < count; v++) {
        const char *label = chart_label(&scratch, matrix->names.at[v]);
        const double middle = side * ((double)v + 0.5);

        chart_text(chart.stream, left - 8, top + middle + 4, "text-anchor='end'", label);
        chart_text(chart.stream, 0, 0,
                   arena_printf(&scratch, "transform='translate(%.0f %.0f) rotate(-45)'",
                                left + middle, top - 7),
                   label);
        for (size_t a = 0; a < count; a++)
            draw_cell(chart.stream, matrix, v * count + a,
                      (struct chart_point){.x = left + side * (double)a, top + side * (double)v},
                      side, reach);
    }
    draw_scale(chart.stream, left + extent + 40, top + 16, fmin(fmax(extent - 16, 110), 240),
               reach);
    chart_end(chart.stream);
    chart_add_to(
        document, &chart, "matrix.svg",
        arena_printf(
            &scratch,
            "The victim's slowdown beside the aggressor%s%s. Brackets mark what "
            "the data does not resolve, and ! what a warning puts in doubt. Beside itself, a "
            "workload's copies are pooled; in a study of the first release, the slower is shown.",
            *setting ? ", at " : "", setting));
}

struct entry {
    const struct mix_summary *mix;
    const struct member_summary *member;
    const struct change *change; /* its slowdown, or another of its metrics */
};

static int greater_first(const void *a, const void *b)
{
    const struct change *left = ((const struct entry *)a)->change;
    const struct change *right = ((const struct entry *)b)->change;

    return (left->ratio.value < right->ratio.value) - (left->ratio.value > right->ratio.value);
}

/* "xz beside sort", with the parameters but for the one at `except`. */
static const char *entry_label(struct arena *arena, struct entry entry, size_t except)
{
    const struct params *params = entry.mix->condition->params;
    struct strings others = {0};
    struct params rest = {0};
    bool twin = false;

    for (const struct member_summary *other = entry.mix->members;
         other < entry.mix->members + entry.mix->count; other++) {
        if (other != entry.member && !other->alone->members->service)
            strings_add(arena, &others, other->name);
        twin |= other < entry.member && other->name == entry.member->name;
    }
    for (size_t i = 0; i < params->names.count; i++) {
        if (i != except) {
            strings_add(arena, &rest.names, params->names.at[i]);
            strings_add(arena, &rest.values, params->values.at[i]);
        }
    }
    return arena_printf(
        arena, "%s%s%s%s%s beside %s", params_format(arena, rest), rest.names.count ? ": " : "",
        entry.mix->condition->variant
            ? arena_printf(arena, "%s: %s", entry.mix->condition->variant, entry.member->name)
            : entry.member->name,
        twin ? " (2nd)" : "",
        entry.change->measure.kind == MEASURE_METRIC
            ? arena_concat(arena, " ", entry.change->measure.name)
            : "",
        strings_join(arena, others, ", "));
}

static struct entry *list_entries(struct arena *arena, struct mixes mixes, size_t *found)
{
    struct entry *entries = NULL;

    *found = 0;
    FOR_EACH_MIX (mix, &mixes)
        FOR_EACH_MEASURED (member, mix)
            for (const struct change *c = member->changes;
                 c < member->changes + member->change_count; c++)
                if (member_is_judged_by(member, c))
                    APPEND(arena, entries, *found, {mix, member, c});
    return entries;
}

static void draw_entry(FILE *out, struct entry entry, struct axis axis, double y)
{
    SCOPED_ARENA(scratch);
    const struct change *change = entry.change;
    const bool open = change->judged.finding <= FINDING_UNDECIDED;
    const char *colour = open ? "#555" : chart_colour(change->judged.verdict == EFFECT_SLOWER);

    for (size_t r = 0; r < change->rounds; r += change->rounds / 200 + 1)
        fprintf(out, "<circle cx='%.1f' cy='%.1f' r='2' fill='#888' fill-opacity='.55'/>\n",
                axis_place(axis, exp(change->logs[r])), y + (r % 2 ? 6 : -6));
    if (!isnan(change->ratio.low))
        chart_line(out, axis_place(axis, change->ratio.low), y,
                   axis_place(axis, change->ratio.high), y,
                   arena_printf(&scratch, "stroke='%s' stroke-width='2'", colour));
    fprintf(out, "<circle cx='%.1f' cy='%.1f' r='4' stroke='%s' stroke-width='1.5' fill='%s'/>\n",
            axis_place(axis, change->ratio.value), y, colour, open ? "#fff" : colour);
    chart_text(
        out, axis.to + 14, y + 4, "",
        arena_printf(&scratch, "%.2f%s %s", change->ratio.value,
                     doubts_count(entry.member->doubts) || doubts_count(change->doubts) ? "!" : "",
                     change->judged.finding ? finding_name(change->judged.finding) : ""));
}

void charts_slowdowns(struct document *document, struct mixes mixes)
{
    enum {
        MOST_SHOWN = 40,
        ROW = 24,
        TOP = 8,
        WIDTH = 500
    };
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(chart);
    struct strings labels = {0};
    size_t found;
    struct entry *entries = list_entries(&scratch, mixes, &found);
    double low = 1, high = 1;

    if (found > MOST_SHOWN)
        qsort(entries, found, sizeof *entries, greater_first);
    for (size_t i = 0; i < found && i < MOST_SHOWN; i++) {
        const struct change *change = entries[i].change;

        strings_add(&scratch, &labels, entry_label(&scratch, entries[i], SIZE_MAX));
        for (size_t r = 0; r < change->rounds; r++) {
            low = fmin(low, fmin(exp(change->logs[r]), change->ratio.low));
            high = fmax(high, fmax(exp(change->logs[r]), change->ratio.high));
        }
    }

    const double left = chart_label_width(labels) + 20;
    const double bottom = TOP + ROW * (double)labels.count;
    const struct axis axis = axis_over(low, high, left, left + WIDTH);
    chart_begin(chart.stream, left + WIDTH + 130, bottom + 50,
                "Slowdowns with their 95% intervals");
    axis_draw_below(chart.stream, axis, bottom, TOP,
                    "slowdown (above 1 is worse in the mix than alone)");
    chart_line(chart.stream, axis_place(axis, 1), TOP, axis_place(axis, 1), bottom,
               "stroke='#444' stroke-dasharray='3 3'");
    for (size_t i = 0; i < labels.count; i++) {
        chart_text(chart.stream, left - 12, TOP + ROW * ((double)i + 0.5) + 4, "text-anchor='end'",
                   chart_label(&scratch, labels.at[i]));
        draw_entry(chart.stream, entries[i], axis, TOP + ROW * ((double)i + 0.5));
    }
    chart_end(chart.stream);
    chart_add_to(document, &chart, "slowdowns.svg",
                 arena_printf(&scratch,
                              "%s with 95%% intervals. Grey dots are single rounds; a hollow mark "
                              "is unresolved; ! is in doubt.",
                              found > MOST_SHOWN
                                  ? arena_printf(&scratch, "The %d greatest of %zu slowdowns,",
                                                 MOST_SHOWN, found)
                                  : "Slowdowns"));
}

static void chart_sweep(struct document *document, const struct entry *entries, size_t count,
                        size_t parameter)
{
    enum {
        MOST_CURVES = 28
    };
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(chart);
    struct plot plot = {entries->mix->condition->params->names.at[parameter], "slowdown",
                        .reference = 1, .curves = NEW_ARRAY(&scratch, struct curve, MOST_CURVES)};
    struct names curves = {0};
    struct names categories = {0};
    bool cut = false;

    for (const struct entry *entry = entries;
         entry < entries + count && parameter < entry->mix->condition->params->values.count;
         entry++) {
        const char *value = entry->mix->condition->params->values.at[parameter];
        const char *label = entry_label(&scratch, *entry, parameter);
        const struct estimate slowdown = entry->change->ratio;
        size_t *x = names_entry(&scratch, &categories, value);
        size_t *curve = names_entry(&scratch, &curves, label);

        if (!*x) {
            strings_add(&scratch, &plot.categories, value);
            *x = plot.categories.count;
        }
        if (!*curve && plot.count < MOST_CURVES) {
            plot.curves[plot.count++].label = label;
            *curve = plot.count;
        }
        cut |= !*curve;
        if (*curve)
            APPEND(&scratch, plot.curves[*curve - 1].points, plot.curves[*curve - 1].count,
                   {(double)(*x - 1), slowdown.value, .low = slowdown.low, .high = slowdown.high});
    }
    chart_plot(chart.stream, &plot);
    chart_add_to(document, &chart, "sweep.svg",
                 arena_printf(&scratch, "Slowdown by %s, with 95%% intervals.%s", plot.x_title,
                              cut ? " Only the first curves are drawn." : ""));
}

void charts_sweeps(struct document *document, struct mixes mixes)
{
    SCOPED_ARENA(scratch);
    size_t found;
    const struct entry *entries = list_entries(&scratch, mixes, &found);

    for (size_t i = 0; found && i < mixes.mixes->condition->params->names.count; i++)
        chart_sweep(document, entries, found, i);
}

void charts_protection(struct document *document, struct ranking ranking, const char *protect)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(chart);
    struct plot plot = {"cost: the greatest slowdown of the other workloads",
                        arena_concat(&scratch, "slowdown of ", protect), .reference = 1};

    for (const struct ranked_variant *v = ranking.at; v < ranking.at + ranking.count; v++) {
        const struct estimate slowdown = v->change->ratio;
        struct estimate cost = NO_ESTIMATE;
        struct curve curve = {.label = condition_variant(v->mix->condition)};

        FOR_EACH_MEASURED (member, v->mix)
            if (member != v->member && !(member->slowdown->ratio.value <= cost.value))
                cost = member->slowdown->ratio;
        if (isnan(cost.value))
            return;
        APPEND(&scratch, curve.points, curve.count,
               {cost.value, slowdown.value, slowdown.low, slowdown.high, cost.low, cost.high});
        APPEND(&scratch, plot.curves, plot.count, curve);
    }
    chart_plot(chart.stream, &plot);
    chart_add_to(document, &chart, "variants.svg",
                 "Protection against cost, with 95% intervals. Lower protects better, and further "
                 "left costs less.");
}
