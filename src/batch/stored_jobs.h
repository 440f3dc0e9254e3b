/* What a results folder says of the jobs of a list. A job is known by its command. */
#pragma once

#include "base/map.h"
#include "record/stored.h"

#define JOBS_FILE "jobs.jsonl"

/* On the heap, since there may be millions. */
struct numbers {
    uint64_t *at;
    size_t count, room;
};

/* Set `arena`. An attempt is one start of perfgroup, and is stored as a record's `run`. */
struct stored_jobs {
    struct arena *arena;
    struct numbers successes; /* the hash of each one's command, sorted */
    struct numbers indexes;   /* of the same jobs, sorted */
    struct map failed_tries;  /* by hash, for each command that has not always succeeded */
    uint64_t attempts;
    uint64_t last_whole; /* the last attempt that got to the end of its list, or 0 */
    bool has_final;      /* the last attempt has */
    const char *dir;     /* where the last success ran, or NULL */
};

bool stored_jobs_read(const char *path, struct stored_jobs *jobs, struct error *err);
void stored_jobs_free(struct stored_jobs *jobs);

/* Whether the command has succeeded more often than this has been asked. */
bool stored_jobs_take_success(struct stored_jobs *jobs, const char *command);

/* As if none had been taken. */
void stored_jobs_return_successes(struct stored_jobs *jobs);

/* Whether a job that succeeded has this index, and so the logs that go with it. */
bool stored_jobs_have_index(const struct stored_jobs *jobs, uint64_t index);

/* Gives the reader each job as it last ended, and a final record that counts those. */
bool stored_jobs_replay(const char *path, const struct stored_reader *reader, struct error *err);
