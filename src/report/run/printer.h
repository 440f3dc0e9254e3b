/* Prints a stream of records in one format. */
#pragma once

#include "output/format.h"
#include "report/run/overview.h"

/* Set `format`, and the table's own fields. */
struct printer {
    enum format format;
    bool has_heading;
    struct overview table;
};

void printer_print(struct page page, struct printer *printer, const struct record *record,
                   const struct setting *setting);
void printer_finish(struct page page, struct printer *printer);
