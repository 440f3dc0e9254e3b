/* The format for people. It keeps what it needs to print a stream of records as a whole. */
#pragma once

#include "report/ledger.h"
#include "report/spread.h"

/* Set `arena`, and `repeats` if there may be several runs. */
struct table {
    struct arena *arena;
    bool repeats;
    bool printed;
    struct ledger ledger;
    struct spread spread;
};

void table_print(struct page page, struct table *table, const struct record *record,
                 const struct setting *setting);

/* After the last record. */
void table_finish(struct page page, struct table *table);
