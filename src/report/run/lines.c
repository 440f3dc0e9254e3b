#include "report/run/lines.h"

#include <sys/param.h>

#include "base/hash.h"
#include "base/units.h"
#include "base/utf8.h"
#include "report/run/phrases.h"

enum {
    NAME_WIDTH = 15,
    VALUE_WIDTH = 11,
    WAITED_WIDTH = 9,
    WIDEST_TITLE = 26,
    MOST_LEADS = 3
};

#define WAITED "waited"

/* The columns between the name and the events. */
struct lead {
    const char *title;
    size_t width;
};

struct line {
    const char *name;
    struct cell leads[MOST_LEADS];
    struct figures figures;
};

struct sheet {
    struct arena *arena;
    const char *title;
    const struct lead *leads; /* ends with a NULL title */
    struct strings labels;
    struct line *lines;
    size_t count;
};

static struct line *add_line(struct sheet *sheet, const char *name, struct counts counts)
{
    const struct figures figures = figures_of_counts(sheet->arena, counts);

    for (size_t i = 0; i < figures.count; i++)
        strings_include(sheet->arena, &sheet->labels, figures.at[i].label);
    APPEND(sheet->arena, sheet->lines, sheet->count, {.name = name, .figures = figures});
    return &sheet->lines[sheet->count - 1];
}

static void add_interval_line(struct sheet *sheet, const struct workload_record *w)
{
    struct figures *figures = &add_line(sheet, w->workload->name, w->counts)->figures;

    if (w->cpu_wait_ns != UNKNOWN)
        APPEND(sheet->arena, figures->at, figures->count,
               {WAITED, .kind = FIGURE_TIME, .value = (double)w->cpu_wait_ns});
}

static void lay_out_interval(struct sheet *sheet, const struct record *record, bool system)
{
    static const struct lead leads[] = {{"time", 10}, {NULL, 0}};

    sheet->title = system ? "machine-wide" : "workload";
    sheet->leads = leads;
    for (size_t i = 0; !system && i < record->count; i++)
        add_interval_line(sheet, &record->workloads[i]);
    if (!system)
        strings_add(sheet->arena, &sheet->labels, WAITED);
    for (size_t i = 0; system && i < record->system.count; i++)
        add_line(sheet, arena_printf(sheet->arena, "CPU %u", record->system.cpus[i].cpu),
                 record->system.cpus[i].counts);
    if (system && record->system.count > 1)
        add_line(sheet, "all CPUs", record->system.total);
    for (size_t i = 0; i < sheet->count; i++)
        sheet->lines[i].leads[0].text =
            arena_printf(sheet->arena, "%.4f s", (double)record->time_ns / 1e9);
}

static void lay_out_job(struct sheet *sheet, const struct workload_record *job)
{
    static const struct lead leads[] = {{"CPU", 3}, {"ended", 7}, {"wall", 8}, {NULL, 0}};
    struct line *line = add_line(sheet, job->workload->name, job->counts);

    sheet->title = "job";
    sheet->leads = leads;
    line->leads[0].text = phrase_cpus(sheet->arena, job->cpus);
    line->leads[1] = phrase_outcome(sheet->arena, job);
    if (job->outcome == OUTCOME_NOT_STARTED)
        line->leads[1].text = "no exec";
    line->leads[2].text =
        job->wall_ns == UNKNOWN ? "-" : format_duration(sheet->arena, (double)job->wall_ns);
}

static void lay_out_process(struct sheet *sheet, const struct record *record)
{
    static const struct lead leads[] = {{"pid", 7}, {"workload", 10}, {NULL, 0}};
    const struct process_record *process = &record->process;
    struct line *line = add_line(sheet, process->command ? process->command : "?", process->counts);

    sheet->title = "process";
    sheet->leads = leads;
    line->leads[0].text = arena_printf(sheet->arena, "%d", process->pid);
    line->leads[1].text = record->workloads[0].workload->name;
}

static void lay_out_switch(struct sheet *sheet, const struct record *record)
{
    static const struct lead leads[] = {{"time", 10}, {"thread", 7}, {"CPU", 3}, {NULL, 0}};
    struct line *line =
        add_line(sheet, record->workloads[0].workload->name, record->process.counts);

    sheet->title = "switch";
    sheet->leads = leads;
    line->leads[0].text = arena_printf(sheet->arena, "%.6f", (double)record->time_ns / 1e9);
    line->leads[1].text = arena_printf(sheet->arena, "%d", record->process.tid);
    line->leads[2].text = arena_printf(sheet->arena, "%u", record->process.cpu);
}

static struct cell fitted(struct arena *arena, struct cell cell, size_t width)
{
    if (cell.text)
        cell.text = utf8_shorten(arena, cell.text, width);
    return cell;
}

static struct cell value_cell(struct arena *arena, const struct figure *figure, size_t width)
{
    struct cell cell = figure_cell(arena, figure);

    if (!figure)
        cell.text = "-";
    else if (strlen(cell.text) > width)
        cell.text = figure_format(arena, figure->kind, figure->value);
    return cell;
}

/* Without a `line`, the heading. Columns that do not fit go on further lines. */
static void print_line(struct page page, const struct sheet *sheet, const struct line *line)
{
    struct arena *arena = sheet->arena;
    const struct cell name =
        fitted(arena, (struct cell){.text = line ? line->name : sheet->title}, NAME_WIDTH);
    size_t used = NAME_WIDTH;

    page_put(page, line ? STYLE_PLAIN : STYLE_BOLD, name.text);
    page_pad(page, NAME_WIDTH - utf8_width(name.text));
    for (size_t i = 0; sheet->leads[i].title; i++) {
        const struct lead lead = sheet->leads[i];
        const struct cell cell =
            line ? line->leads[i] : (struct cell){lead.title, .style = STYLE_BOLD};

        page_cell(page, i ? fitted(arena, cell, MAX(lead.width, 10)) : cell, lead.width + (i == 0),
                  false);
        used += lead.width + (i == 0) + 1;
    }
    for (size_t i = 0; i < sheet->labels.count; i++) {
        const struct cell title =
            fitted(arena, (struct cell){sheet->labels.at[i], .style = STYLE_BOLD}, WIDEST_TITLE);
        const size_t width =
            same(title.text, WAITED) ? WAITED_WIDTH : MAX(utf8_width(title.text), VALUE_WIDTH);

        if (used + width >= PAGE_WIDTH) {
            fputc('\n', page.out);
            page_pad(page, NAME_WIDTH);
            used = NAME_WIDTH;
        }
        used += width + 1;
        page_cell(page,
                  line ? value_cell(arena, figures_find(line->figures, sheet->labels.at[i]), width)
                       : title,
                  width, i + 1 == sheet->labels.count);
    }
    fputc('\n', page.out);
}

static void print_sheet(struct page page, struct lines *lines, const struct sheet *sheet,
                        bool follows)
{
    uint64_t heading = hash_text(HASH_START, sheet->title);

    for (size_t i = 0; i < sheet->labels.count; i++)
        heading = hash_text(heading, sheet->labels.at[i]);
    if (heading != lines->heading && sheet->count) {
        fputs(follows ? "\n" : "", page.out);
        print_line(page, sheet, NULL);
        lines->heading = heading;
    }
    for (size_t i = 0; i < sheet->count; i++) {
        print_line(page, sheet, &sheet->lines[i]);
        legend_add(&lines->legend, sheet->lines[i].figures);
    }
}

void lines_print(struct page page, struct lines *lines, const struct record *record, bool follows)
{
    SCOPED_ARENA(scratch);
    struct sheet sheet = {.arena = &scratch};
    struct sheet system = {.arena = &scratch};

    if (record->type == RECORD_INTERVAL)
        lay_out_interval(&sheet, record, false);
    else if (record->type == RECORD_JOB)
        lay_out_job(&sheet, &record->workloads[0]);
    else if (record->type == RECORD_SWITCH)
        lay_out_switch(&sheet, record);
    else
        lay_out_process(&sheet, record);
    print_sheet(page, lines, &sheet, follows);
    if (record->system.count) {
        lay_out_interval(&system, record, true);
        print_sheet(page, lines, &system, follows && !sheet.count);
    }
}
