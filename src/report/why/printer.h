/* Where the reports of `perfgroup why` go: one after another, or each in the place of the last. */
#pragma once

#include "base/buffer.h"
#include "output/format.h"
#include "output/screen.h"
#include "output/writer.h"
#include "why/explanation.h"

#define WHY_FORMATS                                                                    \
    (FORMAT_BIT(FORMAT_DEFAULT) | FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_JSON) | \
     FORMAT_BIT(FORMAT_MARKDOWN) | FORMAT_BIT(FORMAT_HTML))

/* Set the first three. */
struct why_printer {
    const char *path; /* NULL for standard output */
    enum format format;
    bool repeats;

    struct output *output;
    struct screen *screen; /* NULL unless it is live */
    struct buffer latest;
    size_t count;
};

/* A file keeps what it has until the first report is there. */
bool why_printer_open(struct why_printer *printer, struct error *err);
void why_printer_put(struct why_printer *printer, const struct why *why);

/* Whether the user has pressed q, or the reader has gone. */
bool why_printer_is_done(const struct why_printer *printer);

/* A live one leaves its last report on the terminal. */
bool why_printer_close(struct why_printer *printer, bool (*impatient)(void), struct error *err);
