#include "report/run/overview.h"

#include "base/units.h"
#include "report/run/dry_run.h"
#include "report/run/phrases.h"

static bool has_row(const struct figures *columns, size_t column, const char *label)
{
    for (size_t c = 0; c < column; c++)
        if (figures_find(columns[c], label))
            return true;
    return false;
}

/* A row for each label that any column has. */
static void add_figures(struct table *rows, struct figures *columns, struct legend *legend)
{
    for (enum section section = 0; section < SECTIONS; section++) {
        const size_t before = rows->row_count;

        for (size_t c = 0; c < rows->columns; c++) {
            for (size_t i = 0; i < columns[c].count; i++) {
                const struct figure *figure = &columns[c].at[i];

                if (figure->section != section || has_row(columns, c, figure->label))
                    continue;
                if (section != SECTION_WINDOW && rows->row_count == before)
                    table_add(rows, NULL);

                struct cell *cells = table_add(rows, figure->label);
                for (size_t other = c; other < rows->columns; other++)
                    cells[other] =
                        figure_cell(rows->arena, figures_find(columns[other], figure->label));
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
        count += record->workloads[i].workload->attached != 0;
    return count;
}

/* False if one of them lacks the count, or has it only in part. */
static bool sum_of_attached(const struct record *record, struct count *sum)
{
    sum->value = sum->raw = sum->enabled_ns = sum->running_ns = 0;
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        const struct count *count = counts_find(w->counts, sum->event);

        if (!w->workload->attached)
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

static struct figures total_of_attached(struct arena *arena, const struct record *record)
{
    struct workload_record total = workload_record_blank(0, record->workloads->workload);
    struct counts events = {0};

    total.cpu_wait_ns = 0;
    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        if (!w->workload->attached)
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
    return figures_of_workload(arena, &total);
}

static void print_workloads(struct page page, const struct record *record, struct legend *legend)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = &scratch;
    const size_t attached = count_attached(record);
    struct table rows = {arena, .columns = record->count + (attached > 1)};
    struct figures *columns = NEW_ARRAY(arena, struct figures, rows.columns);
    struct cell *names = table_add(&rows, "");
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
        columns[i] = figures_of_workload(arena, w);
    }
    if (attached > 1) {
        names[record->count] = (struct cell){attached < record->count ? "total watched" : "total",
                                             .style = STYLE_BOLD};
        columns[record->count] = total_of_attached(arena, record);
    }
    add_figures(&rows, columns, legend);
    page_table(page, &rows);
    fputc('\n', page.out);
}

static void print_system(struct page page, const struct record *record, struct legend *legend)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = &scratch;
    const size_t count = record->system.count;
    struct table rows = {arena, .columns = count + (count > 1)};
    struct figures *columns = NEW_ARRAY(arena, struct figures, count + 1);
    struct cell *names = table_add(&rows, "machine-wide");

    for (size_t i = 0; i < rows.columns; i++) {
        names[i] = (struct cell){
            i < count ? arena_printf(arena, "CPU %u", record->system.cpus[i].cpu) : "total",
            .style = STYLE_BOLD};
        columns[i] = figures_with_derived(
            arena, i < count ? record->system.cpus[i].counts : record->system.total, UNKNOWN);
    }
    add_figures(&rows, columns, legend);
    page_table(page, &rows);
    fputc('\n', page.out);
}

static void print_whole(struct page page, struct overview *table, const struct record *record,
                        const struct setting *setting)
{
    SCOPED_ARENA(scratch);
    struct legend own = {.arena = &scratch};
    /* The last word explains the lines that were streamed, too. */
    struct legend *legend = record->type == RECORD_FINAL ? &table->lines.legend : &own;
    const char *sharing =
        record->type == RECORD_FINAL ? phrase_sharing(&scratch, record, setting) : NULL;

    if (record->queued)
        jobs_print(page, record, &table->troubles);
    else if (record->count)
        print_workloads(page, record, legend);
    if (record->system.count)
        print_system(page, record, legend);

    page_paragraph(page, STYLE_PLAIN, "", phrase_ending(&scratch, record));
    if (sharing)
        page_paragraph(page, STYLE_PLAIN, "", sharing);
    if (record->window.samples)
        page_paragraph(page, STYLE_PLAIN, "", phrase_samples(&scratch, *record->window.samples));
    legend_print(page, legend);
    if (record->jobs)
        job_troubles_print_warnings(page, &table->troubles);
    page_warnings(page, record->warnings);
}

static void start_block(struct page page, struct overview *table)
{
    if (table->printed)
        fputc('\n', page.out);
    table->printed = true;
    table->lines.heading = 0;
}

void overview_print(struct page page, struct overview *table, const struct record *record,
                    const struct setting *setting)
{
    /* An attempt that was killed has no final record. */
    if (record->run != table->troubles.run)
        table->troubles = (struct job_troubles){.run = record->run};
    table->lines.legend.arena = table->repeats.arena = table->troubles.arena = table->arena;
    if (record->type == RECORD_JOB)
        job_troubles_add(&table->troubles, record);
    switch (record->type) {
    case RECORD_PLAN:
        start_block(page, table);
        dry_run_print(page, record, setting);
        return;
    case RECORD_INTERVAL:
    case RECORD_JOB:
    case RECORD_PROCESS:
    case RECORD_SWITCH:
        lines_print(page, &table->lines, record, table->printed);
        table->printed = true;
        return;
    case RECORD_PROFILE:
    case RECORD_FINAL:
    case RECORD_SNAPSHOT:
        break;
    }
    if (record->type == RECORD_FINAL && table->repeated && !record->jobs) {
        repeats_add(&table->repeats, record, setting);
        table->lines.heading = 0;
    } else {
        start_block(page, table);
        print_whole(page, table, record, setting);
    }
    if (record->type == RECORD_FINAL)
        table->troubles = (struct job_troubles){0};
}

void overview_finish(struct page page, struct overview *table)
{
    if (!table->repeats.runs && !table->repeats.cut_short)
        return;
    start_block(page, table);
    repeats_print(page, &table->repeats);
}
