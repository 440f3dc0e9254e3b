/* What a study's stored runs say of the files that they read. */
#pragma once

#include "base/map.h"
#include "record/record.h"

/* One change during a run may be a person's edit. A workload's own output changes again. */
enum {
    CHANGES_OF_OUTPUT = 2
};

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
    struct map positions;
};

/* Takes the inputs of one run, whose texts must last. */
void input_histories_add(struct arena *arena, struct input_histories *histories,
                         struct inputs inputs, bool run_failed);

/* Whether the file is an input, and did not stay the same. */
bool input_varied(const struct input_history *history);
