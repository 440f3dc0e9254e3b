/* A file of shell commands, one on each line, as bytes. It is never held in memory whole. */
#pragma once

#include <stdio.h>

#include "base/warning.h"

enum {
    JOB_MOST_BYTES = 128 * 1024 - 1, /* the kernel's limit on one argument */
    JOB_LIST_MOST_LINES = 10000000
};

/* Ready to be opened when zeroed. */
struct job_list {
    const char *path;
    FILE *copy; /* so that the file may change or be a pipe */
    char *text;
    size_t room;
    uint64_t count; /* of its jobs */
    uint64_t line;  /* of the latest, from 1 */
    int trouble;    /* the errno with which reading failed, or 0 */
};

/* Reads and checks all of it. `path` may be "-". */
bool job_list_open(const char *path, struct job_list *list, struct error *err);

/* It holds until the next. NULL after the last, and once reading has failed. */
const char *job_list_next(struct job_list *list);
void job_list_rewind(struct job_list *list);
/* Whether no reading has failed. */
bool job_list_check(const struct job_list *list, struct error *err);
void job_list_close(struct job_list *list);
