/* Keeps what one start of a workload has written to the file of a metric, and nothing else. */
#pragma once

#include "base/arena.h"
#include "metrics/output.h"

/* A file, as a start found it. */
struct file_watch;

struct file_copy {
    struct extent extent;
    enum {
        COPY_MADE,
        COPY_NOT_WRITTEN,
        COPY_SHARED,    /* another workload had a metric in it at the same time */
        COPY_NO_BORDER, /* it grew from the middle of a word, so it may have been written afresh */
        COPY_INCOMPLETE,
    } result;
};

/*
 * `watches` lists those of a run that have not ended, and `owner` stands for the workload. The
 * watch must be ended.
 */
struct file_watch *file_watch_begin(struct file_watch **watches, const void *owner,
                                    const char *path);

/* Adds the new part to the file `copies`, since the next start may write over it. */
struct file_copy file_watch_end(struct file_watch **watches, struct file_watch *watch, int copies);

/* Why a copy was not made. */
const char *file_copy_complaint(struct arena *arena, struct file_copy copy, const char *name);
