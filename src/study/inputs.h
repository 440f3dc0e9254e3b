/*
 * The files that a study's workloads read, as far as that is known: standard input, each word
 * that names a file, and their `inputs`. Rounds that read different contents did different work.
 */
#pragma once

#include "analysis/input_history.h"

/* It keeps each fingerprint for as long as the file looks unchanged. Set the first two fields. */
struct input_watch {
    struct arena *arena;
    const struct input_histories *histories; /* of the runs so far */
    struct map known;
    struct watched_file **present; /* those of the present run */
    size_t count;
};

/* These surround one run. */
void inputs_before_run(struct arena *arena, struct input_watch *watch, const struct plan *plan);
struct inputs inputs_after_run(struct arena *arena, struct input_watch *watch);

/* Adds the plan's inputs that are there, and whose paths start from the working directory. */
void inputs_list_relative(struct input_watch *watch, const struct plan *plan,
                          struct strings *paths);

/* A file that the plan reads and that is no longer as the stored runs had it; or NULL. */
const char *inputs_changed(struct input_watch *watch, const struct plan *plan);
