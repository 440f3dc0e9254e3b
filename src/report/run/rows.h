/* A record for a spreadsheet: a row for each workload and event. */
#pragma once

#include "output/table.h"
#include "record/record.h"

void rows_add_heading(struct table *table);
void rows_add(struct table *table, const struct record *record);

/* Two cells: the warnings' texts, and their codes. */
void rows_fill_warnings(struct arena *arena, struct cell *cells, struct warnings warnings);
