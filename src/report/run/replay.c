#include "report/run/replay.h"

#include <stdlib.h>

struct replay replay_start(struct arena *arena, struct page page, enum format format)
{
    return (struct replay){page, .printer = printer_new(arena, format, false)};
}

void replay_free(struct replay *replay)
{
    free(replay->held);
}

static bool print(void *context, const struct stored_record *stored, IGNORED struct error *err)
{
    struct replay *replay = context;

    printer_print(replay->page, &replay->printer, &stored->record, &stored->setting);
    return true;
}

static void release_held(struct replay *replay, bool repeats)
{
    struct error unused;

    replay->printer.overview.repeated = repeats;
    if (replay->held)
        stored_read_text(replay->held, &(struct stored_reader){.context = replay, .take = print},
                         &unused);
    free(replay->held);
    replay->held = NULL;
}

void replay_add(struct replay *replay, const struct stored_record *stored)
{
    const struct record *record = &stored->record;

    replay->records++;
    if (replay->printer.format == FORMAT_JSON) {
        fprintf(replay->page.out, "%s\n", stored->text);
        return;
    }
    release_held(replay, record->run > 0);
    if (!record->run)
        printer_end_series(replay->page, &replay->printer);
    if (record->type == RECORD_FINAL && !record->run && !record->jobs)
        replay->held = memory_checked(strdup(stored->text));
    else
        print(replay, stored, NULL);
}

void replay_finish(struct replay *replay)
{
    release_held(replay, false);
    printer_finish(replay->page, &replay->printer);
}
