/* A plan record, for people. */
#pragma once

#include "output/terminal.h"
#include "record/record.h"

void dry_run_print(struct page page, const struct record *record, const struct setting *setting);
