/* From stored files to a study's results. */
#pragma once

#include "analysis/results.h"
#include "record/stored.h"

/* Adds a record that belongs to a study. */
bool results_take(struct results *results, const struct stored_record *stored, struct error *err);

/* A reader that adds each record of a study, and passes over others. */
struct stored_reader results_reader(struct results *results);

/* Each path is a source of its own. `reader` adds the runs of a study to `results`. */
bool results_read(struct strings paths, struct results *results, const struct stored_reader *reader,
                  struct error *err);

/* The runs of all shards. */
bool folder_read(const char *folder, struct results *results, struct error *err);
