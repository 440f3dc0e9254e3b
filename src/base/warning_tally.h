/* Folds the warnings of many runs, or jobs, into one of each kind. */
#pragma once

#include "base/map.h"
#include "base/warning.h"

/* A tally is empty when it is zeroed. */
struct warning_tally {
    bool by_code;  /* all warnings of a code are one kind, so that it stays small for any number */
    uint64_t runs; /* that it has taken */
    struct tallied_warning *at;
    size_t count;
    struct map positions; /* from 1, by kind */
};

/* Takes the warnings of one run. Those that hold for all runs alike are kept, but not counted. */
void tally_add(struct arena *arena, struct warning_tally *tally, struct warnings warnings);

/* Keeps a warning of something that is not among the counted runs. */
void tally_add_uncounted(struct arena *arena, struct warning_tally *tally, struct warning warning);

/* Adds one of each kind to `list`, like "in 3 of 10 runs: ...". `noun` is "run" or "job". */
void tally_report(struct arena *arena, const struct warning_tally *tally, const char *noun,
                  struct warnings *list);
