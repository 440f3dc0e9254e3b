/* Prints a stream of records in one format. */
#pragma once

#include "output/format.h"
#include "output/terminal.h"
#include "report/run/overview.h"
#include "report/run/time_series.h"

struct printer {
    enum format format;
    bool has_printed;
    struct overview overview;

    /* A page is gathered, and printed whole at the end. */
    struct document page;
    struct series_set series;
    struct params commands;      /* by the names of their workloads */
    struct map named;            /* those names */
    struct host_list hosts;      /* of the final records */
    struct host_list first_host; /* of the first record, for want of those */
};

/* It is `repeated` if there may be several runs. */
struct printer printer_new(struct arena *arena, enum format format, bool repeated);

/* Whether the format says which machine the runs were on, and what their workloads shared. */
bool format_shows_host(enum format format);
bool format_shows_sharing(enum format format);

void printer_print(struct page page, struct printer *printer, const struct record *record,
                   const struct setting *setting);

/* After the last run of a series, if the records of another may follow. */
void printer_end_series(struct page page, struct printer *printer);

void printer_finish(struct page page, struct printer *printer);
