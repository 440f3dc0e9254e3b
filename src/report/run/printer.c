#include "report/run/printer.h"

#include "base/secrets.h"
#include "base/shell.h"
#include "output/csv.h"
#include "output/print.h"
#include "record/json.h"
#include "report/machine/hosts.h"
#include "report/run/classic.h"
#include "report/run/dry_run.h"
#include "report/run/rows.h"

struct printer printer_new(struct arena *arena, enum format format, bool repeated)
{
    return (struct printer){format, .overview = {arena, .repeated = repeated},
                            .page = {arena, .title = "perfgroup run"}, .series.arena = arena};
}

static bool is_page(enum format format)
{
    return format == FORMAT_HTML || format == FORMAT_MARKDOWN;
}

bool format_shows_host(enum format format)
{
    return format == FORMAT_JSON || is_page(format);
}

bool format_shows_sharing(enum format format)
{
    return format == FORMAT_TABLE || format_shows_host(format);
}

/* On a terminal, a blank line sets it off from the part before, unless it continues a table. */
static void deliver(struct page page, struct printer *printer, const struct document *part)
{
    if (!part->count)
        return;
    if (is_page(printer->format)) {
        document_append(&printer->page, part);
        return;
    }
    if (printer->has_printed && !part->blocks->table.continues)
        fputc('\n', page.out);
    printer->has_printed = true;
    page_document(page, part);
}

/* A page is passed on to people who have not seen the command line. */
static void note_commands(struct printer *printer, const struct record *record)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = printer->page.arena;

    for (size_t i = 0; i < record->count; i++) {
        const struct workload *workload = record->workloads[i].workload;

        if (!workload->argv.count || !map_add(arena, &printer->named, text_key(workload->name)))
            continue;
        params_add(arena, &printer->commands, arena_strdup(arena, workload->name),
                   shell_command(arena, secrets_mask_words(&scratch, workload->argv, NULL)));
    }
}

static void describe_commands(struct document *page, struct params commands)
{
    struct table table = {page->arena, .columns = 1};

    if (!commands.names.count)
        return;
    DOCUMENT_ADD(page, BLOCK_HEADING, .text = "Workloads");
    table_add_heading(&table, "name", "command");
    for (size_t i = 0; i < commands.names.count; i++)
        table_add(&table, commands.names.at[i])->text = commands.values.at[i];
    document_add_table(page, NULL, table, false);
}

static void print_for_people(struct page page, struct printer *printer, const struct record *record,
                             const struct setting *setting)
{
    SCOPED_ARENA(scratch);
    struct document part = {.arena = &scratch};

    if (is_page(printer->format) && record->type == RECORD_FINAL)
        host_list_add(printer->page.arena, &printer->hosts, &setting->host);
    if (is_page(printer->format) && !printer->first_host.count)
        host_list_add(printer->page.arena, &printer->first_host, &setting->host);
    if (is_page(printer->format))
        note_commands(printer, record);
    /* HTML has a chart of the intervals in place of their rows. */
    if (printer->format == FORMAT_HTML)
        series_add(&printer->series, record);
    if (printer->format != FORMAT_HTML || record->type != RECORD_INTERVAL)
        overview_describe(&part, &printer->overview, record, setting);
    deliver(page, printer, &part);
}

static void print_csv(FILE *out, struct printer *printer, const struct record *record)
{
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};

    if (!printer->has_printed)
        rows_add_heading(&table);
    printer->has_printed = true;
    rows_add(&table, record);
    csv_print(out, &table);
}

void printer_print(struct page page, struct printer *printer, const struct record *record,
                   const struct setting *setting)
{
    if (printer->format == FORMAT_JSON) {
        SCOPED_EMITTER(json);

        json_of_record(&json, record, setting);
        fputs(json.bytes, page.out);
    } else if (printer->format == FORMAT_CSV) {
        print_csv(page.out, printer, record);
    } else if (record->type == RECORD_PLAN) {
        dry_run_print(page, record, setting);
    } else if (printer->format == FORMAT_CLASSIC) {
        classic_print(page.out, record);
    } else {
        print_for_people(page, printer, record, setting);
    }
}

void printer_end_series(struct page page, struct printer *printer)
{
    SCOPED_ARENA(scratch);
    struct document part = {.arena = &scratch};

    overview_conclude(&part, &printer->overview);
    deliver(page, printer, &part);
}

void printer_finish(struct page page, struct printer *printer)
{
    SCOPED_ARENA(scratch);
    struct document part = {.arena = &scratch};

    overview_conclude(&part, &printer->overview);
    overview_describe_unfinished(&part, &printer->overview);
    deliver(page, printer, &part);
    /* A run that never began leaves the file as it was. */
    if (!printer->first_host.count)
        return;
    series_describe(&printer->page, &printer->series);
    describe_commands(&printer->page, printer->commands);
    DOCUMENT_ADD(&printer->page, BLOCK_HEADING, .text = "Machine");
    hosts_describe(&printer->page, printer->hosts.count ? printer->hosts : printer->first_host);
    print_document(page, &printer->page, printer->format);
}
