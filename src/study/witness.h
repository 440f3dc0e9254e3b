/* Keeps what the workloads of one run write to standard error, to show if they fail. */
#pragma once

#include "record/record.h"

struct witness {
    int *fds; /* unnamed files, one for each slot */
    size_t count;
};

/* A copy of the plan whose unlogged standard error goes to the witness, which is emptied. */
bool witness_prepare(struct arena *arena, struct witness *witness, struct plan *plan,
                     struct error *err);
void witness_close(struct witness *witness);

/* Why a run is of no use to a study, or NULL. Sets `last_words` if a workload is to blame. */
const char *witness_testify(struct arena *arena, const struct record *record,
                            const char **last_words);

/* Fails if a workload did, and there is no room for its logs or for temporary files. */
bool witness_check_room(const struct record *record, struct error *err);

/* The last few lines of a workload's standard error, or NULL. */
const char *witness_last_words(struct arena *arena, const struct workload *workload);
