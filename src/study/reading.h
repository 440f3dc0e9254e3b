/* From stored files to a study's results. */
#pragma once

#include "analysis/results.h"
#include "record/stored.h"
#include "study/stored_design.h"

/* Set `results`, and the rest to what the caller needs. */
struct study_reader {
    struct results *results;
    const struct stored_reader *others; /* takes the records of no study. NULL passes over them */
    struct strings exposed_secrets;     /* of the folder that is being read */
};

/* It refers to `reader`. */
struct stored_reader study_records_reader(struct study_reader *reader);

/* Each path is a folder or a file, and a source of its own. */
bool results_read(struct strings paths, struct study_reader *reader, struct error *err);

/* The runs of all shards. The path may be that of a file too. */
bool folder_read(const char *folder, struct results *results, struct error *err);

/* The same, for a caller that has read the folder's design already. That gains what it lacked. */
bool folder_read_runs(const char *folder, struct stored_design *design, struct results *results,
                      struct error *err);
