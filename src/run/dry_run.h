/* The record of --dry-run. It opens and starts nothing. */
#pragma once

#include "record/record.h"

bool dry_run_record(struct arena *arena, struct pmus *pmus, const struct plan *plan,
                    struct record *record, struct error *err);
