/* A file that records are appended to: the runs of one shard, or the jobs of a list. */
#pragma once

#include "study/options.h"

struct journal {
    const char *path;
    int fd;
};

const char *journal_path(struct arena *arena, const struct study_options *options);

/* Fails if it has records, unless it is to `resume`; and if it is being written. */
bool journal_check(const char *path, bool resume, struct error *err);

/*
 * Makes those checks. Then locks it against a second writer, and cuts off
 * a torn last line.
 */
bool journal_open(const char *path, bool resume, struct journal *journal, struct error *err);
bool journal_append(const struct journal *journal, const char *line, size_t size,
                    struct error *err);

/* Waits until what was appended would survive a power cut. */
bool journal_sync(const struct journal *journal, struct error *err);

/* Fails if any of the folder's is being written. */
bool journals_check_idle(const char *folder, struct error *err);

/* Whether a results folder could be written, or made. */
bool folder_check_writable(const char *folder, struct error *err);

/* Fails, by errno. */
bool folder_unwritable(const char *path, struct error *err);
