#include "report/run/overview.h"

#include "base/units.h"
#include "report/run/phrases.h"

static bool has_row(const struct readouts *columns, size_t column, const char *label)
{
    for (size_t c = 0; c < column; c++)
        if (readouts_find(columns[c], label))
            return true;
    return false;
}

/* A row for each label that any column has. */
static void add_readouts(struct table *rows, struct readouts *columns, struct legend *legend)
{
    for (enum section section = 0; section < SECTIONS; section++) {
        const size_t before = rows->row_count;

        for (size_t c = 0; c < rows->columns; c++) {
            for (size_t i = 0; i < columns[c].count; i++) {
                const struct readout *readout = &columns[c].at[i];

                if (readout->section != section || has_row(columns, c, readout->label))
                    continue;
                if (section != SECTION_WINDOW && rows->row_count == before)
                    table_add(rows, NULL);

                struct cell *cells = table_add(rows, readout->label);
                for (size_t other = c; other < rows->columns; other++)
                    cells[other] =
                        readout_cell(rows->arena, readouts_find(columns[other], readout->label));
            }
        }
    }
    for (size_t c = 0; c < rows->columns; c++)
        legend_add(legend, columns[c]);
}

static size_t count_attached(const struct record *record)
{
    size_t count = 0;

    for (size_t i = 0; i < record->count; i++)
        count += !workload_is_child(record->workloads[i].workload);
    return count;
}

/* False if one of them lacks the count, or has it only in part. */
static bool sum_of_attached(const struct record *record, struct count *sum)
{
    sum->value = sum->raw = sum->enabled_ns = sum->running_ns = 0;
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        const struct count *count = counts_find(w->counts, sum->event);

        if (workload_is_child(w->workload))
            continue;
        if (!count || !count_has_value(count) || count->reason)
            return false;
        sum->value += count->value;
        sum->raw += count->raw;
        sum->enabled_ns += count->enabled_ns;
        sum->running_ns += count->running_ns;
        sum->status = count->status == COUNT_SCALED ? COUNT_SCALED : sum->status;
    }
    return true;
}

static struct readouts total_of_attached(struct arena *arena, const struct record *record)
{
    struct workload_record total = workload_record_blank(0, record->workloads->workload);
    struct counts events = {0};

    total.cpu_wait_ns = 0;
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        if (workload_is_child(w->workload))
            continue;
        events = w->counts;
        total.cpu_wait_ns = w->cpu_wait_ns < 0 || total.cpu_wait_ns < 0
                                ? UNKNOWN
                                : total.cpu_wait_ns + w->cpu_wait_ns;
    }
    for (size_t i = 0; i < events.count; i++) {
        struct count sum = events.at[i];

        if (!same(sum.event, "duration_time") && sum_of_attached(record, &sum))
            APPEND(arena, total.counts.at, total.counts.count, sum);
    }
    return readouts_of_workload(arena, &total);
}

static void describe_workloads(struct document *document, const struct record *record,
                               struct legend *legend)
{
    struct arena *arena = document->arena;
    const size_t attached = count_attached(record);
    struct table rows = {arena, .columns = record->count + (attached > 1), .holds_numbers = true};
    struct readouts *columns = NEW_ARRAY(arena, struct readouts, rows.columns);
    struct cell *names = table_add_titles(&rows, "");
    struct cell *pids = table_add(&rows, "pid");
    struct cell *cpus = table_add(&rows, "CPU");
    struct cell *outcomes = table_add(&rows, record->type == RECORD_FINAL ? "ended" : "state");
    struct cell *completions = table_add(&rows, "mean of");
    struct cell *restarts = table_add(&rows, "restarts");

    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];

        names[i] = (struct cell){w->workload->name, .style = STYLE_BOLD};
        pids[i].text = attached && w->pid > 0 ? arena_printf(arena, "%d", w->pid) : NULL;
        cpus[i].text = phrase_cpus(arena, w->cpus);
        outcomes[i] = phrase_outcome(arena, w);
        if (w->means)
            completions[i].text =
                arena_printf(arena, "%zu run%s", w->completions, plural(w->completions));
        else if (w->restarts)
            restarts[i].text = format_grouped(arena, w->restarts);
        columns[i] = readouts_of_workload(arena, w);
    }
    if (attached > 1) {
        names[record->count] = (struct cell){attached < record->count ? "total watched" : "total",
                                             .style = STYLE_BOLD};
        columns[record->count] = total_of_attached(arena, record);
    }
    add_readouts(&rows, columns, legend);
    document_add_table(document, NULL, rows, false);
}

static void describe_system(struct document *document, const struct record *record,
                            struct legend *legend)
{
    struct arena *arena = document->arena;
    const size_t count = record->system.count;
    struct table rows = {arena, .columns = count + (count > 1), .holds_numbers = true};
    struct readouts *columns = NEW_ARRAY(arena, struct readouts, count + 1);
    struct cell *names = table_add_titles(&rows, "machine-wide");

    for (size_t i = 0; i < rows.columns; i++) {
        names[i] = (struct cell){
            i < count ? arena_printf(arena, "CPU %u", record->system.cpus[i].cpu) : "total",
            .style = STYLE_BOLD};
        columns[i] = readouts_with_derived(
            arena, i < count ? record->system.cpus[i].counts : record->system.total, UNKNOWN);
    }
    add_readouts(&rows, columns, legend);
    document_add_table(document, NULL, rows, false);
}

static void describe_whole(struct document *document, struct overview *overview,
                           const struct record *record, const struct setting *setting)
{
    struct arena *arena = document->arena;
    struct legend own = {.arena = arena};
    /* The last word explains the lines that were streamed, too. */
    struct legend *legend = record->type == RECORD_FINAL ? &overview->stream.legend : &own;
    const char *sharing =
        record->type == RECORD_FINAL ? phrase_sharing(arena, record, setting) : NULL;

    if (record->queued)
        jobs_describe(document, record, &overview->troubles);
    else if (record->count)
        describe_workloads(document, record, legend);
    if (record->system.count)
        describe_system(document, record, legend);
    document_say(document, STYLE_PLAIN, "", "%s", phrase_ending(arena, record));
    if (sharing)
        document_say(document, STYLE_PLAIN, "", "%s", sharing);
    if (record->window.samples)
        document_say(document, STYLE_PLAIN, "", "%s",
                     phrase_samples(arena, *record->window.samples));
    legend_describe(document, legend);
    if (record->jobs)
        document_add_warnings(document, job_troubles_warnings(arena, &overview->troubles),
                              PAGE_MOST_WARNINGS);
    document_add_warnings(document, record->warnings, PAGE_MOST_WARNINGS);
}

void overview_describe(struct document *document, struct overview *overview,
                       const struct record *record, const struct setting *setting)
{
    /* An attempt that was killed has no final record. */
    if (record->run != overview->run)
        overview->troubles = (struct job_troubles){0};
    overview->run = record->run;
    overview->stream.legend.arena = overview->repeats.arena = overview->arena;
    if (record->type == RECORD_JOB)
        job_troubles_add(overview->arena, &overview->troubles, record);
    if (record->type != RECORD_FINAL && record->type != RECORD_SNAPSHOT) {
        stream_describe(document, &overview->stream, record);
        return;
    }
    overview->stream.heading = 0;
    if (record->type == RECORD_FINAL && overview->repeated && !record->jobs)
        repeats_add(&overview->repeats, record, setting);
    else
        describe_whole(document, overview, record, setting);
    if (record->type == RECORD_FINAL)
        overview->troubles = (struct job_troubles){0};
}

void overview_conclude(struct document *document, struct overview *overview)
{
    if (!overview->repeats.runs && !overview->repeats.cut_short)
        return;
    repeats_describe(document, &overview->repeats);
    overview->repeats = (struct repeats){0};
    overview->stream.heading = 0;
}

void overview_describe_unfinished(struct document *document, const struct overview *overview)
{
    job_troubles_describe_failed(document, &overview->troubles);
    document_add_warnings(document, job_troubles_warnings(document->arena, &overview->troubles),
                          PAGE_MOST_WARNINGS);
}
