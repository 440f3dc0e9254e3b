/*
 * The files that a study's workloads read, as far as their commands show: standard input, and each
 * word that names a file. Rounds that read different contents did different work.
 */
#pragma once

#include "base/names.h"
#include "record/record.h"

/* Set `arena`. It keeps each fingerprint for as long as the file looks unchanged. */
struct input_watch {
    struct arena *arena;
    struct names known;
    struct watched_file **present; /* those of the present run */
    size_t count;
};

/* Around one run. The second sets the tag's inputs. */
void inputs_before_run(struct arena *arena, struct input_watch *watch, const struct plan *plan);
void inputs_after_run(struct arena *arena, struct input_watch *watch, struct study_tag *tag);

/* What the stored runs say of one file. */
struct input_history {
    const char *path;
    const char *fingerprint; /* the latest, or NULL */
    size_t changes;          /* the runs during which it changed */
    bool differs;            /* between runs */
};

/* Ready for use when zeroed. */
struct input_histories {
    struct input_history *at;
    size_t count;
    struct names positions;
};

void input_histories_add(struct arena *arena, struct input_histories *histories,
                         const struct study_tag *tag);

/* Whether the file is an input, and did not stay the same. */
bool input_varied(const struct input_history *history);

/* A file that the plan reads and that is no longer as the stored runs had it; or NULL. */
const char *inputs_changed(struct input_watch *watch, const struct input_histories *histories,
                           const struct plan *plan);
