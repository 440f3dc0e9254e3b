/* What a results folder says of the jobs of a list. A job is known by its command. */
#pragma once

#include "base/pairs.h"
#include "record/stored.h"

#define JOBS_FILE "jobs.jsonl"

/* Set `arena`. */
struct stored_jobs {
    struct arena *arena;
    uint64_t *successes; /* a hash for each, in order. Free it */
    size_t count, room;
    struct pairs retries; /* for each command that has not succeeded at some time */
    uint64_t attempts;    /* one more than the greatest number */
    bool has_final;       /* of the last attempt */
};

bool stored_jobs_read(const char *path, struct stored_jobs *jobs, struct error *err);

/* Whether the command has succeeded more often than this has been asked. */
bool stored_jobs_take_success(struct stored_jobs *jobs, const char *command);

/* Gives the reader each job as it last ended, and the last attempt's final record. */
bool stored_jobs_replay(const char *path, const struct stored_reader *reader, struct error *err);
