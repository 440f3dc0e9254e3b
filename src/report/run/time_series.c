#include "report/run/time_series.h"

#include <math.h>

enum {
    MOST_CURVES = 28,
    MOST_POINTS = 1000
};

static void add_point(struct series_set *set, struct curve **curves, size_t *count, const char *key,
                      const char *label, struct chart_point point)
{
    size_t *position = map_number(set->arena, &set->positions, text_key(key));

    if (!*position && *count < MOST_CURVES) {
        APPEND(set->arena, *curves, *count, {.label = arena_strdup(set->arena, label)});
        *position = *count;
    }
    if (*position)
        APPEND(set->arena, (*curves)[*position - 1].points, (*curves)[*position - 1].count, point);
}

static void add_counts(struct series_set *set, const struct record *record, const char *label,
                       struct counts counts)
{
    SCOPED_ARENA(scratch);

    for (const struct count *count = counts.at; count < counts.at + counts.count; count++) {
        const bool is_time = same(count->unit, "ns");

        if (!count_has_value(count) || count->reason)
            continue;

        size_t *position = map_number(set->arena, &set->positions,
                                      text_key(arena_printf(&scratch, "e%s", count->event)));
        if (!*position) {
            APPEND(set->arena, set->plots, set->count,
                   {"time (s)",
                    arena_printf(set->arena, is_time ? "%s (CPUs in use)" : "%s per second",
                                 count->event),
                    .margin = 0});
            *position = set->count;
        }

        struct plot *plot = &set->plots[*position - 1];
        add_point(set, &plot->curves, &plot->count,
                  arena_printf(&scratch, "c%zu %s", *position, label), label,
                  (struct chart_point){(double)record->time_ns / 1e9,
                                       (double)count->value / (double)record->interval_ns *
                                           (is_time ? 1 : 1e9),
                                       .low = NAN, .high = NAN});
    }
}

void series_add(struct series_set *set, const struct record *record)
{
    SCOPED_ARENA(scratch);
    const bool is_tick = record->type == RECORD_INTERVAL && record->interval_ns > 0;
    const char *run =
        record->run ? arena_printf(&scratch, ", run %ju", (uintmax_t)record->run) : "";

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        if (is_tick)
            add_counts(set, record, arena_printf(&scratch, "%s%s", w->workload->name, run),
                       w->counts);
        if (record->type == RECORD_FINAL && w->wall_ns != UNKNOWN)
            add_point(set, &set->walls, &set->wall_count,
                      arena_printf(&scratch, "w%s", w->workload->name), w->workload->name,
                      (struct chart_point){(double)record->run, (double)w->wall_ns / 1e9,
                                           .low = NAN, .high = NAN});
    }
    if (is_tick)
        for (size_t i = 0; i < record->system.count; i++)
            add_counts(set, record,
                       arena_printf(&scratch, "CPU %u%s", record->system.cpus[i].cpu, run),
                       record->system.cpus[i].counts);
}

/* Neighbouring points are averaged, so that a long run still makes a small page. */
static struct curve thinned(struct arena *arena, struct curve curve)
{
    const size_t step = (curve.count + MOST_POINTS - 1) / MOST_POINTS;
    struct curve thin = {.label = curve.label};

    for (size_t first = 0; first < curve.count; first += step) {
        struct chart_point mean = {0, 0, .low = NAN, .high = NAN};
        size_t n = 0;

        for (; n < step && first + n < curve.count; n++) {
            mean.x = curve.points[first + n].x;
            mean.y += (curve.points[first + n].y - mean.y) / (double)(n + 1);
        }
        APPEND(arena, thin.points, thin.count, mean);
    }
    return thin;
}

static void print_plot(struct document *out, struct plot plot, const char *caption)
{
    SCOPED_ARENA(scratch);
    struct drawing drawing = {out->arena, .title = plot.y_title};

    plot.curves = arena_copy(&scratch, plot.curves, plot.count, sizeof *plot.curves);
    for (size_t i = 0; i < plot.count; i++)
        plot.curves[i] = thinned(&scratch, plot.curves[i]);
    chart_plot(&drawing, &plot, DOCUMENT_FIGURE_WIDTH);
    document_add_figure(
        out, "series",
        arena_concat(out->arena, caption,
                     plot.count == MOST_CURVES ? " Only the first curves are drawn." : ""),
        &drawing);
}

void series_describe(struct document *out, const struct series_set *set)
{
    if (set->count)
        DOCUMENT_ADD(out, BLOCK_HEADING, .text = "Time series");
    for (size_t i = 0; i < set->count; i++)
        print_plot(out, set->plots[i],
                   "Each point is the rate over the span that its record covers.");
    if (set->wall_count && set->walls[0].count > 1) {
        DOCUMENT_ADD(out, BLOCK_HEADING, .text = "Run by run");
        print_plot(
            out,
            (struct plot){"run", "wall time (s)", .curves = set->walls, .count = set->wall_count},
            "Wall time in each run.");
    }
}
