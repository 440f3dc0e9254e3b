#include "report/run/repeats.h"

#include "base/stats.h"
#include "report/run/phrases.h"

struct spread {
    struct readout readout; /* its label and kind, and any mark that a run had */
    struct moments moments;
};

struct subject {
    const char *title;
    struct spread *series;
    size_t count;
    size_t failures;
};

static struct spread *series_for(struct arena *arena, struct subject *subject,
                                 const struct readout *readout)
{
    for (size_t i = 0; i < subject->count; i++)
        if (same(subject->series[i].readout.label, readout->label))
            return &subject->series[i];
    APPEND(arena, subject->series, subject->count, {.readout = *readout});

    struct spread *series = &subject->series[subject->count - 1];
    series->readout.label = arena_strdup(arena, readout->label);
    return series;
}

static struct subject *add_readouts(struct repeats *repeats, size_t index, const char *title,
                                    struct readouts readouts)
{
    while (index >= repeats->count)
        APPEND(repeats->arena, repeats->subjects, repeats->count,
               {.title = arena_strdup(repeats->arena, title)});
    for (size_t i = 0; i < readouts.count; i++) {
        struct spread *series =
            series_for(repeats->arena, &repeats->subjects[index], &readouts.at[i]);

        if (!readouts.at[i].absent)
            moments_add(&series->moments, readouts.at[i].value);
        if (readouts.at[i].mark)
            series->readout.mark = readouts.at[i].mark;
    }
    legend_add(&repeats->legend, readouts);
    return &repeats->subjects[index];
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
        if (!repeats->cut_short++)
            repeats->first_cut_short = phrase_ending(repeats->arena, record);
        return;
    }
    repeats->by_duration += record->window.ended_by == ENDING_DURATION;
    if (!repeats->runs++)
        repeats->sharing = phrase_sharing(repeats->arena, record, setting);
    for (; index < record->count; index++) {
        const struct workload_record *w = &record->workloads[index];

        add_readouts(repeats, index, w->workload->name, readouts_of_workload(&scratch, w))
            ->failures += workload_record_failed(w) || w->error;
    }
    for (size_t i = 0; i < record->system.count; i++)
        add_readouts(repeats, index++, arena_printf(&scratch, "CPU %u", record->system.cpus[i].cpu),
                     readouts_with_derived(&scratch, record->system.cpus[i].counts, UNKNOWN));
    if (record->system.count > 1)
        add_readouts(repeats, index, "all CPUs",
                     readouts_with_derived(&scratch, record->system.total, UNKNOWN));
    tally_add(repeats->arena, &repeats->warnings, record->warnings);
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
    const enum readout_kind kind = series->readout.kind;
    struct cell *cells = table_add(rows, series->readout.label);

    if (!moments->count) {
        cells[MEAN] = readout_cell(rows->arena, &series->readout);
        return;
    }
    cells[MEAN] = (struct cell){readout_format(rows->arena, kind, moments->mean),
                                .mark = series->readout.mark};
    if (moments->count > 1)
        cells[DEVIATION].text = readout_format(rows->arena, kind, moments_deviation(moments));
    cells[LEAST].text = readout_format(rows->arena, kind, moments->least);
    cells[MOST].text = readout_format(rows->arena, kind, moments->most);
    if (moments->count != runs)
        cells[RUNS] = (struct cell){arena_printf(rows->arena, "n=%zu", moments->count),
                                    .style = STYLE_WARNING};
}

static void describe_subject(struct document *document, const struct subject *subject, size_t runs)
{
    struct table rows = {document->arena, .columns = RUNS, .holds_numbers = true};

    for (size_t i = 0; i < subject->count; i++)
        if (subject->series[i].moments.count != runs)
            rows.columns = COLUMNS;
    table_add_heading(&rows, subject->title, "mean|std dev|min|max");
    for (enum section section = 0; section < SECTIONS; section++)
        for (size_t i = 0; i < subject->count; i++)
            if (subject->series[i].readout.section == section)
                add_series(&rows, &subject->series[i], runs);
    document_add_table(document, NULL, rows, false);
}

static struct warnings warnings_of(struct arena *arena, const struct repeats *repeats)
{
    struct warnings warnings = {0};

    if (repeats->by_duration && repeats->by_duration < repeats->runs)
        warnings_add(arena, &warnings, WARN_UNLIKE_RUNS,
                     "--duration ended %zu of them, and the others finished sooner, so the means "
                     "are over unlike runs",
                     repeats->by_duration);
    if (repeats->cut_short == 1)
        warnings_add(arena, &warnings, WARN_CENSORED, "a run is left out (%s)",
                     repeats->first_cut_short);
    else if (repeats->cut_short)
        warnings_add(arena, &warnings, WARN_CENSORED, "%zu runs are left out (the first: %s)",
                     repeats->cut_short, repeats->first_cut_short);
    tally_report(arena, &repeats->warnings, "run", &warnings);
    return warnings;
}

void repeats_describe(struct document *document, const struct repeats *repeats)
{
    const struct subject *end = repeats->subjects + repeats->count;

    for (const struct subject *subject = repeats->subjects; subject < end; subject++)
        describe_subject(document, subject, repeats->runs);
    document_say(document, STYLE_PLAIN, "", "Over %zu run%s.", repeats->runs,
                 plural(repeats->runs));
    for (const struct subject *subject = repeats->subjects; subject < end; subject++)
        if (subject->failures)
            document_say(document, STYLE_BAD, "failed: ", "%s, in %zu of the %zu runs above",
                         subject->title, subject->failures, repeats->runs);
    if (repeats->sampled)
        document_say(document, STYLE_PLAIN, "", "%s",
                     phrase_samples(document->arena, repeats->samples));
    if (repeats->sharing)
        document_say(document, STYLE_PLAIN, "", "%s", repeats->sharing);
    legend_describe(document, &repeats->legend);
    document_add_warnings(document, warnings_of(document->arena, repeats), PAGE_MOST_WARNINGS);
}
