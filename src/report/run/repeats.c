#include "report/run/repeats.h"

#include "base/stats.h"
#include "report/run/phrases.h"

struct spread {
    struct figure figure; /* its label and kind, and any mark that a run had */
    struct moments moments;
};

struct subject {
    const char *title;
    struct spread *series;
    size_t count;
    size_t failures;
};

static struct spread *series_for(struct arena *arena, struct subject *subject,
                                 const struct figure *figure)
{
    for (size_t i = 0; i < subject->count; i++)
        if (same(subject->series[i].figure.label, figure->label))
            return &subject->series[i];
    APPEND(arena, subject->series, subject->count, {.figure = *figure});

    struct spread *series = &subject->series[subject->count - 1];
    series->figure.label = arena_strdup(arena, figure->label);
    return series;
}

static struct subject *add_figures(struct repeats *repeats, size_t index, const char *title,
                                   struct figures figures)
{
    while (index >= repeats->count)
        APPEND(repeats->arena, repeats->subjects, repeats->count,
               {.title = arena_strdup(repeats->arena, title)});
    for (size_t i = 0; i < figures.count; i++) {
        struct spread *series =
            series_for(repeats->arena, &repeats->subjects[index], &figures.at[i]);

        if (!figures.at[i].absent)
            moments_add(&series->moments, figures.at[i].value);
        if (figures.at[i].mark)
            series->figure.mark = figures.at[i].mark;
    }
    legend_add(&repeats->legend, figures);
    return &repeats->subjects[index];
}

/* Warnings differ from run to run in their numbers. The first of each kind stands for the rest. */
static void add_warning(struct repeats *repeats, struct warning warning)
{
    static const char again[] = "; likewise in other runs";
    SCOPED_ARENA(scratch);
    const char *kind = warning_kind(&scratch, warning);

    for (size_t i = 0; i < repeats->warnings.count; i++) {
        struct warning *known = &repeats->warnings.at[i];

        if (known->code != warning.code || !same(warning_kind(&scratch, *known), kind))
            continue;
        if (!same(known->text, warning.text) && !has_suffix(known->text, again))
            known->text = arena_concat(repeats->arena, known->text, again);
        return;
    }
    warnings_include(repeats->arena, &repeats->warnings, warning);
}

void repeats_add(struct repeats *repeats, const struct record *record,
                 const struct setting *setting)
{
    SCOPED_ARENA(scratch);
    size_t index = 0;

    repeats->legend.arena = repeats->arena;
    if (record->window.samples) {
        repeats->sampled = true;
        repeats->samples.samples += record->window.samples->samples;
        repeats->samples.lost += record->window.samples->lost;
        repeats->samples.partial |= record->window.samples->partial;
    }
    if (record->window.ended_by == ENDING_SIGNAL || record->window.ended_by == ENDING_TIMEOUT) {
        repeats->cut_short++;
        add_warning(repeats, (struct warning){WARN_CENSORED, NULL,
                                              arena_printf(&scratch, "a run is left out (%s)",
                                                           phrase_ending(&scratch, record))});
        return;
    }
    repeats->by_duration += record->window.ended_by == ENDING_DURATION;
    if (!repeats->runs++)
        repeats->sharing = phrase_sharing(repeats->arena, record, setting);
    for (; index < record->count; index++) {
        const struct workload_record *w = &record->workloads[index];

        add_figures(repeats, index, w->workload->name, figures_of_workload(&scratch, w))
            ->failures += workload_record_failed(w) || w->error;
    }
    for (size_t i = 0; i < record->system.count; i++)
        add_figures(repeats, index++, arena_printf(&scratch, "CPU %u", record->system.cpus[i].cpu),
                    figures_with_derived(&scratch, record->system.cpus[i].counts, UNKNOWN));
    if (record->system.count > 1)
        add_figures(repeats, index, "all CPUs",
                    figures_with_derived(&scratch, record->system.total, UNKNOWN));
    for (size_t i = 0; i < record->warnings.count; i++)
        add_warning(repeats, record->warnings.at[i]);
}

enum {
    MEAN,
    DEVIATION,
    LEAST,
    MOST,
    RUNS,
    COLUMNS
};

static void add_series(struct table *rows, const struct spread *series, size_t runs)
{
    const struct moments *moments = &series->moments;
    const enum figure_kind kind = series->figure.kind;
    struct cell *cells = table_add(rows, series->figure.label);

    if (!moments->count) {
        cells[MEAN] = figure_cell(rows->arena, &series->figure);
        return;
    }
    cells[MEAN] =
        (struct cell){figure_format(rows->arena, kind, moments->mean), .mark = series->figure.mark};
    if (moments->count > 1)
        cells[DEVIATION].text = figure_format(rows->arena, kind, moments_deviation(moments));
    cells[LEAST].text = figure_format(rows->arena, kind, moments->least);
    cells[MOST].text = figure_format(rows->arena, kind, moments->most);
    if (moments->count != runs)
        cells[RUNS] = (struct cell){arena_printf(rows->arena, "n=%zu", moments->count),
                                    .style = STYLE_WARNING};
}

static void print_subject(struct page page, const struct subject *subject, size_t runs)
{
    static const char *const titles[] = {"mean", "std dev", "min", "max"};
    SCOPED_ARENA(scratch);
    struct table rows = {&scratch, .columns = COLUMNS};
    struct cell *heading = table_add(&rows, subject->title);

    for (size_t i = 0; i < COUNT_OF(titles); i++)
        heading[i] = (struct cell){titles[i], .style = STYLE_BOLD};
    for (enum section section = 0; section < SECTIONS; section++)
        for (size_t i = 0; i < subject->count; i++)
            if (subject->series[i].figure.section == section)
                add_series(&rows, &subject->series[i], runs);
    page_table(page, &rows);
    if (subject->failures)
        page_paragraph(
            page, STYLE_BAD, "failed: ",
            arena_printf(&scratch, "in %zu of the %zu runs above", subject->failures, runs));
    fputc('\n', page.out);
}

void repeats_print(struct page page, const struct repeats *repeats)
{
    struct warnings warnings = {0};

    if (repeats->by_duration && repeats->by_duration < repeats->runs)
        warnings_add(repeats->arena, &warnings, WARN_UNLIKE_RUNS,
                     "--duration ended %zu of them, and the others finished sooner, so the means "
                     "are over unlike runs",
                     repeats->by_duration);
    warnings_merge(repeats->arena, &warnings, repeats->warnings);
    for (size_t i = 0; i < repeats->count; i++)
        print_subject(page, &repeats->subjects[i], repeats->runs);
    fprintf(page.out, "Over %zu run%s.\n", repeats->runs, plural(repeats->runs));
    if (repeats->sampled)
        page_paragraph(page, STYLE_PLAIN, "", phrase_samples(repeats->arena, repeats->samples));
    if (repeats->sharing)
        page_paragraph(page, STYLE_PLAIN, "", repeats->sharing);
    legend_print(page, &repeats->legend);
    page_warnings(page, warnings);
}
