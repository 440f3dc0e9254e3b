#include "report/run/replay.h"

#include <stdlib.h>

#include "output/html.h"
#include "report/machine/hosts.h"

struct replay replay_start(struct arena *arena, struct page page, enum format format)
{
    struct replay replay = {
        arena,
        page,
        format,
        .printer = {.format = format == FORMAT_CSV ? FORMAT_CSV : FORMAT_TABLE,
                    .table.arena = arena},
        .tables = NEW(arena, struct buffer),
        .series.arena = arena,
    };

    buffer_begin(replay.tables);
    return replay;
}

void replay_free(struct replay *replay)
{
    buffer_free(replay->tables);
    free(replay->held);
}

static struct page table_page(const struct replay *replay)
{
    return replay->format == FORMAT_HTML ? (struct page){replay->tables->stream, false}
                                         : replay->page;
}

static bool print(void *context, const struct stored_record *stored, IGNORED struct error *err)
{
    struct replay *replay = context;

    printer_print(table_page(replay), &replay->printer, &stored->record, &stored->setting);
    return true;
}

static void release_held(struct replay *replay, bool repeats)
{
    struct error unused;

    replay->printer.table.repeated = repeats;
    if (replay->held)
        stored_read_text(replay->held, &(struct stored_reader){.context = replay, .take = print},
                         &unused);
    free(replay->held);
    replay->held = NULL;
}

static void end_series(struct replay *replay)
{
    release_held(replay, false);
    printer_finish(table_page(replay), &replay->printer);
    replay->printer.table.repeats = (struct repeats){0};
}

void replay_add(struct replay *replay, const struct stored_record *stored)
{
    const struct record *record = &stored->record;

    replay->records++;
    if (replay->format == FORMAT_JSON) {
        fprintf(replay->page.out, "%s\n", stored->text);
        return;
    }
    if (replay->format == FORMAT_HTML) {
        series_add(&replay->series, record);
        if (record->type == RECORD_FINAL || replay->records == 1)
            host_list_add(replay->arena,
                          record->type == RECORD_FINAL ? &replay->hosts : &replay->unfinished,
                          &stored->setting.host);
        if (record->type == RECORD_INTERVAL)
            return;
    }
    if (record->run)
        release_held(replay, true);
    else
        end_series(replay);
    if (record->type == RECORD_FINAL && !record->run && !record->jobs)
        replay->held = memory_checked(strdup(stored->text));
    else
        print(replay, stored, NULL);
}

void replay_finish(struct replay *replay)
{
    SCOPED_ARENA(scratch);
    struct document page = {&scratch, .title = "perfgroup run"};

    end_series(replay);
    /* Those of a queue that was killed have had no final record. */
    job_troubles_print_failed(table_page(replay), &replay->printer.table.troubles);
    job_troubles_print_warnings(table_page(replay), &replay->printer.table.troubles);
    if (replay->format != FORMAT_HTML)
        return;
    buffer_end(replay->tables);
    DOCUMENT_ADD(&page, BLOCK_VERBATIM, .text = replay->tables->bytes);
    series_describe(&page, &replay->series);
    DOCUMENT_ADD(&page, BLOCK_HEADING, .text = "Machine");
    hosts_describe(&page, replay->hosts.count ? replay->hosts : replay->unfinished);
    html_print(replay->page.out, &page);
}
