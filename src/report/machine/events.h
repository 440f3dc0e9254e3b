/* `perfgroup list`. */
#pragma once

#include "output/terminal.h"
#include "perf/catalog.h"

void events_print_table(struct page page, struct catalog catalog, bool whole);
void events_print_json(FILE *out, struct catalog catalog);
void events_print_names(FILE *out, struct catalog catalog);

/* `-e help`: the classic spellings, and where to find the rest. */
void events_print_classic(struct page page);
