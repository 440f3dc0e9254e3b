#include "report/run/stream.h"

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

/* The title of the names' column, and the columns between that and the events. */
struct kind {
    const char *title;
    size_t lead_count;
    struct {
        const char *title;
        size_t width;
    } leads[MOST_LEADS];
};

static const struct kind interval_kind = {"workload", 1, {{"time", 11}}};
static const struct kind system_kind = {"machine-wide", 1, {{"time", 11}}};
static const struct kind job_kind = {"job", 3, {{"CPU", 4}, {"ended", 7}, {"wall", 8}}};
static const struct kind process_kind = {"process", 2, {{"pid", 8}, {"workload", 10}}};
static const struct kind switch_kind = {"switch", 3, {{"time", 11}, {"thread", 7}, {"CPU", 3}}};

struct line {
    const char *name;
    struct readouts readouts;
    struct cell leads[MOST_LEADS];
};

/* A column for each label that any line has. */
static struct strings labels_of(struct arena *arena, const struct kind *kind,
                                const struct line *lines, size_t count)
{
    struct strings labels = {0};

    for (size_t l = 0; l < count; l++)
        for (size_t i = 0; i < lines[l].readouts.count; i++)
            if (!same(lines[l].readouts.at[i].label, WAITED))
                strings_include(arena, &labels, lines[l].readouts.at[i].label);
    if (kind == &interval_kind)
        strings_add(arena, &labels, WAITED);
    return labels;
}

static struct table empty_table(struct arena *arena, const struct kind *kind, struct strings labels)
{
    struct table table = {arena, kind->lead_count + labels.count, .holds_numbers = true};
    size_t *widths = NEW_ARRAY(arena, size_t, table.columns + 1);

    widths[0] = NAME_WIDTH;
    for (size_t i = 0; i < kind->lead_count; i++)
        widths[1 + i] = kind->leads[i].width;
    for (size_t i = 0; i < labels.count; i++) {
        const size_t title = utf8_width(utf8_shorten(arena, labels.at[i], WIDEST_TITLE));

        widths[1 + kind->lead_count + i] =
            same(labels.at[i], WAITED) ? WAITED_WIDTH : MAX(title, VALUE_WIDTH);
    }
    table.widths = widths;
    return table;
}

static void add_heading(struct table *table, const struct kind *kind, struct strings labels)
{
    struct cell *titles = table_add_titles(table, kind->title);

    for (size_t i = 0; i < kind->lead_count; i++)
        titles[i].text = kind->leads[i].title;
    for (size_t i = 0; i < labels.count; i++)
        titles[kind->lead_count + i].text = labels.at[i];
}

/* A count that has too many digits for its column is rounded. */
static struct cell value_cell(struct arena *arena, const struct readout *readout, size_t width)
{
    struct cell cell = readout_cell(arena, readout);

    if (!readout)
        cell.text = "-";
    else if (strlen(cell.text) > width)
        cell.text = readout_format(arena, readout->kind, readout->value);
    return cell;
}

static void add_lines(struct document *document, struct stream *stream, const struct kind *kind,
                      const struct line *lines, size_t count)
{
    struct arena *arena = document->arena;
    const struct strings labels = labels_of(arena, kind, lines, count);
    const uint64_t heading =
        hash_text(hash_text(HASH_START, kind->title), strings_join(arena, labels, "\n"));
    struct table table = empty_table(arena, kind, labels);

    if (!count)
        return;
    table.continues = heading == stream->heading;
    stream->heading = heading;
    if (!table.continues)
        add_heading(&table, kind, labels);
    for (const struct line *line = lines; line < lines + count; line++) {
        struct cell *cells = table_add(&table, line->name);

        memcpy(cells, line->leads, kind->lead_count * sizeof *cells);
        for (size_t i = 0, c = kind->lead_count; i < labels.count; i++, c++)
            cells[c] =
                value_cell(arena, readouts_find(line->readouts, labels.at[i]), table.widths[1 + c]);
        legend_add(&stream->legend, line->readouts);
    }
    document_add_table(document, NULL, table, false);
}

static void add_interval(struct document *document, struct stream *stream,
                         const struct record *record)
{
    struct arena *arena = document->arena;
    const struct system_record system = record->system;
    const struct cell time =
        TEXT_CELL(arena_printf(arena, "%.4f s", (double)record->time_ns / 1e9));
    struct line *workloads = NEW_ARRAY(arena, struct line, record->count);
    struct line *cpus = NEW_ARRAY(arena, struct line, system.count + 1);

    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];
        struct readouts readouts = readouts_of_counts(arena, w->counts);

        if (w->cpu_wait_ns != UNKNOWN)
            APPEND(arena, readouts.at, readouts.count,
                   {WAITED, .kind = READOUT_TIME, .value = (double)w->cpu_wait_ns});
        workloads[i] = (struct line){w->workload->name, readouts, {time}};
    }
    for (size_t i = 0; i < system.count; i++)
        cpus[i] = (struct line){arena_printf(arena, "CPU %u", system.cpus[i].cpu),
                                readouts_of_counts(arena, system.cpus[i].counts),
                                {time}};
    cpus[system.count] = (struct line){"all CPUs", readouts_of_counts(arena, system.total), {time}};
    add_lines(document, stream, &interval_kind, workloads, record->count);
    add_lines(document, stream, &system_kind, cpus, system.count + (system.count > 1));
}

static struct line line_of_job(struct arena *arena, const struct workload_record *job)
{
    struct cell outcome = phrase_outcome(arena, job);

    if (job->outcome == OUTCOME_NOT_STARTED)
        outcome.text = "no exec";
    return (struct line){
        job->workload->name,
        readouts_of_counts(arena, job->counts),
        {TEXT_CELL(phrase_cpus(arena, job->cpus)), outcome,
         TEXT_CELL(job->wall_ns == UNKNOWN ? "-" : format_duration(arena, (double)job->wall_ns))}};
}

static struct line line_of_process(struct arena *arena, const struct record *record)
{
    const struct process_record *process = &record->process;

    return (struct line){process->command ? process->command : "?",
                         readouts_of_counts(arena, process->counts),
                         {TEXT_CELL(arena_printf(arena, "%d", process->pid)),
                          TEXT_CELL(utf8_shorten(arena, record->workloads->workload->name,
                                                 process_kind.leads[1].width))}};
}

static struct line line_of_switch(struct arena *arena, const struct record *record)
{
    return (struct line){record->workloads->workload->name,
                         readouts_of_counts(arena, record->process.counts),
                         {TEXT_CELL(arena_printf(arena, "%.6f", (double)record->time_ns / 1e9)),
                          TEXT_CELL(arena_printf(arena, "%d", record->process.tid)),
                          TEXT_CELL(arena_printf(arena, "%u", record->process.cpu))}};
}

void stream_describe(struct document *document, struct stream *stream, const struct record *record)
{
    struct arena *arena = document->arena;

    if (record->type == RECORD_INTERVAL)
        add_interval(document, stream, record);
    else if (record->type == RECORD_JOB)
        add_lines(document, stream, &job_kind,
                  (struct line[]){line_of_job(arena, record->workloads)}, 1);
    else if (record->type == RECORD_SWITCH)
        add_lines(document, stream, &switch_kind, (struct line[]){line_of_switch(arena, record)},
                  1);
    else
        add_lines(document, stream, &process_kind, (struct line[]){line_of_process(arena, record)},
                  1);
}
