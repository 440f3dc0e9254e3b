/* The format for people. It keeps what it needs to print a stream of records as a whole. */
#pragma once

#include "report/run/jobs.h"
#include "report/run/lines.h"
#include "report/run/repeats.h"

/* Set `arena`, and `repeated` if there may be several runs. */
struct overview {
    struct arena *arena;
    bool repeated;
    bool printed;
    struct lines lines;
    struct repeats repeats;
    struct job_troubles troubles; /* since the last final record */
};

void overview_print(struct page page, struct overview *table, const struct record *record,
                    const struct setting *setting);

/* After the last record. */
void overview_finish(struct page page, struct overview *table);
