#include "report/spread.h"

#include "base/stats.h"
#include "report/phrases.h"

struct series {
    struct figure figure; /* its label and kind, and any mark that a run had */
    struct moments moments;
};

struct subject {
    const char *title;
    struct series *series;
    size_t count;
    size_t failures;
};

static struct series *series_for(struct arena *arena, struct subject *subject,
                                 const struct figure *figure)
{
    for (size_t i = 0; i < subject->count; i++)
        if (same(subject->series[i].figure.label, figure->label))
            return &subject->series[i];
    APPEND(arena, subject->series, subject->count, {.figure = *figure});

    struct series *series = &subject->series[subject->count - 1];
    series->figure.label = arena_strdup(arena, figure->label);
    return series;
}

static struct subject *add_figures(struct spread *spread, size_t index, const char *title,
                                   struct figures figures)
{
    while (index >= spread->count)
        APPEND(spread->arena, spread->subjects, spread->count,
               {.title = arena_strdup(spread->arena, title)});
    for (size_t i = 0; i < figures.count; i++) {
        struct series *series = series_for(spread->arena, &spread->subjects[index], &figures.at[i]);

        if (!figures.at[i].absent)
            moments_add(&series->moments, figures.at[i].value);
        if (figures.at[i].mark)
            series->figure.mark = figures.at[i].mark;
    }
    legend_add(&spread->legend, figures);
    return &spread->subjects[index];
}

/* Warnings differ from run to run in their numbers. The first of each kind stands for the rest. */
static void add_warning(struct spread *spread, struct warning warning)
{
    static const char again[] = "; likewise in other runs";
    SCOPED_ARENA(scratch);
    const char *kind = warning_kind(&scratch, warning);

    for (size_t i = 0; i < spread->warnings.count; i++) {
        struct warning *known = &spread->warnings.at[i];

        if (known->code != warning.code || !same(warning_kind(&scratch, *known), kind))
            continue;
        if (!same(known->text, warning.text) && !has_suffix(known->text, again))
            known->text = arena_concat(spread->arena, known->text, again);
        return;
    }
    warnings_include(spread->arena, &spread->warnings, warning);
}

void spread_add(struct spread *spread, const struct record *record, const struct setting *setting)
{
    SCOPED_ARENA(scratch);
    size_t index = 0;

    spread->legend.arena = spread->arena;
    if (record->samples) {
        spread->sampled = true;
        spread->samples.samples += record->samples->samples;
        spread->samples.lost += record->samples->lost;
        spread->samples.partial |= record->samples->partial;
    }
    if (record->ended_by == ENDING_SIGNAL || record->ended_by == ENDING_TIMEOUT) {
        spread->cut_short++;
        add_warning(spread, (struct warning){WARN_CENSORED, NULL,
                                             arena_printf(&scratch, "a run is left out (%s)",
                                                          phrase_ending(&scratch, record))});
        return;
    }
    spread->by_duration += record->ended_by == ENDING_DURATION;
    if (!spread->runs++)
        spread->sharing = phrase_sharing(spread->arena, record, setting);
    for (; index < record->count; index++) {
        const struct workload_record *w = &record->workloads[index];

        add_figures(spread, index, w->workload->name, figures_of_workload(&scratch, w))->failures +=
            workload_record_failed(w) || w->error;
    }
    for (size_t i = 0; i < record->system_count; i++)
        add_figures(spread, index++, arena_printf(&scratch, "CPU %u", record->system[i].cpu),
                    figures_with_derived(&scratch, record->system[i].counts, UNKNOWN));
    if (record->system_count > 1)
        add_figures(spread, index, "all CPUs",
                    figures_with_derived(&scratch, record->system_total, UNKNOWN));
    for (size_t i = 0; i < record->warnings.count; i++)
        add_warning(spread, record->warnings.at[i]);
}

enum {
    MEAN,
    DEVIATION,
    LEAST,
    MOST,
    RUNS,
    COLUMNS
};

static void add_series(struct grid *grid, const struct series *series, size_t runs)
{
    const struct moments *moments = &series->moments;
    const enum figure_kind kind = series->figure.kind;
    struct cell *cells = grid_add(grid, series->figure.label);

    if (!moments->count) {
        cells[MEAN] = figure_cell(grid->arena, &series->figure);
        return;
    }
    cells[MEAN] = (struct cell){figure_format(grid->arena, kind, moments->mean), STYLE_PLAIN,
                                series->figure.mark};
    if (moments->count > 1)
        cells[DEVIATION].text = figure_format(grid->arena, kind, moments_deviation(moments));
    cells[LEAST].text = figure_format(grid->arena, kind, moments->least);
    cells[MOST].text = figure_format(grid->arena, kind, moments->most);
    if (moments->count != runs)
        cells[RUNS] =
            (struct cell){arena_printf(grid->arena, "n=%zu", moments->count), STYLE_WARNING, '\0'};
}

static void print_subject(struct page page, const struct subject *subject, size_t runs)
{
    static const char *const titles[] = {"mean", "std dev", "min", "max"};
    SCOPED_ARENA(scratch);
    struct grid grid = {&scratch, COLUMNS, NULL, 0};
    struct cell *heading = grid_add(&grid, subject->title);

    for (size_t i = 0; i < COUNT_OF(titles); i++)
        heading[i] = (struct cell){titles[i], STYLE_BOLD, '\0'};
    for (enum section section = 0; section < SECTIONS; section++)
        for (size_t i = 0; i < subject->count; i++)
            if (subject->series[i].figure.section == section)
                add_series(&grid, &subject->series[i], runs);
    grid_print(page, &grid);
    if (subject->failures)
        page_paragraph(
            page, STYLE_BAD, "failed: ",
            arena_printf(&scratch, "in %zu of the %zu runs above", subject->failures, runs));
    fputc('\n', page.out);
}

void spread_print(struct page page, const struct spread *spread)
{
    struct warnings warnings = {0};

    if (spread->by_duration && spread->by_duration < spread->runs)
        warnings_add(spread->arena, &warnings, WARN_UNLIKE_RUNS,
                     "--duration ended %zu of them, and the others finished sooner, so the means "
                     "are over unlike runs",
                     spread->by_duration);
    warnings_merge(spread->arena, &warnings, spread->warnings);
    for (size_t i = 0; i < spread->count; i++)
        print_subject(page, &spread->subjects[i], spread->runs);
    fprintf(page.out, "Over %zu run%s.\n", spread->runs, plural(spread->runs));
    if (spread->sampled)
        page_paragraph(page, STYLE_PLAIN, "", phrase_samples(spread->arena, spread->samples));
    if (spread->sharing)
        page_paragraph(page, STYLE_PLAIN, "", spread->sharing);
    legend_print(page, &spread->legend);
    page_warnings(page, warnings);
}
