/* Records that come in a stream, a line each: intervals, jobs and processes. */
#pragma once

#include "report/figures.h"

struct ledger {
    uint64_t heading; /* a hash of the columns now in force, or 0 */
    struct legend legend;
};

/* `follows` says that something stands above it. */
void ledger_print(struct page page, struct ledger *ledger, const struct record *record,
                  bool follows);
