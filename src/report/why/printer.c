#include "report/why/printer.h"

#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "output/destination.h"
#include "output/print.h"
#include "report/why/document.h"
#include "report/why/json.h"

#define LIVE_HEADING "perfgroup why    q: quit\n"

bool why_printer_open(struct why_printer *printer, struct error *err)
{
    const bool is_text = printer->format == FORMAT_DEFAULT || printer->format == FORMAT_TABLE;

    if (destination_is_stdout(printer->path))
        printer->path = NULL;
    printer->output = output_open(printer->path, STDOUT_FILENO, err);
    if (!printer->output)
        return false;
    buffer_begin(&printer->latest);
    if (printer->repeats && is_text && !printer->path && screen_is_possible())
        printer->screen = screen_open(&(struct error){0});
    if (printer->screen)
        screen_show(printer->screen, LIVE_HEADING "Watching.");
    return true;
}

static void write_report(const struct why_printer *printer, struct page page, const struct why *why)
{
    SCOPED_ARENA(scratch);

    if (printer->format == FORMAT_JSON) {
        why_print_json(page.out, why);
        return;
    }

    const struct document document = why_document(&scratch, why);
    if (printer->repeats)
        fprintf(page.out, "%sAfter %s:\n", printer->count && !printer->screen ? "\n" : "",
                format_duration(&scratch, (double)why->time_ns));
    print_document(page, &document, printer->format);
}

void why_printer_put(struct why_printer *printer, const struct why *why)
{
    SCOPED_ARENA(scratch);
    struct buffer *buffer = &printer->latest;

    buffer_free(buffer);
    buffer_begin(buffer);

    struct page page = destination_page(buffer, printer->path);
    page.colour &= !printer->screen;
    write_report(printer, page, why);
    buffer_end(buffer);
    if (!printer->count++ && printer->path && !path_is_descriptor(printer->path))
        (void)!truncate(printer->path, 0);
    if (printer->screen)
        screen_show(printer->screen, arena_concat(&scratch, LIVE_HEADING, buffer->bytes));
    else
        output_write(printer->output, buffer->bytes, buffer->size);
}

bool why_printer_is_done(const struct why_printer *printer)
{
    for (int key; printer->screen && (key = screen_key(printer->screen));)
        if (key == 'q')
            return true;
    return output_is_broken(printer->output);
}

bool why_printer_close(struct why_printer *printer, bool (*impatient)(void), struct error *err)
{
    if (printer->screen) {
        screen_close(printer->screen);
        if (printer->count)
            output_write(printer->output, printer->latest.bytes, printer->latest.size);
    }
    buffer_free(&printer->latest);
    return output_close(printer->output, impatient, err);
}
