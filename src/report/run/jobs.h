/* The last word on a queue, whose jobs have each had a line. */
#pragma once

#include "output/terminal.h"
#include "record/record.h"

/* What a line has no room for. It does not grow with the number of jobs. Set `arena`. */
struct job_troubles {
    struct arena *arena;
    uint64_t run;
    struct strings failed; /* the first few names */
    struct {
        const char *first;
        uint64_t jobs;
    } warnings[WARNING_CODES];
};

void job_troubles_add(struct job_troubles *troubles, const struct record *job);
void job_troubles_print_failed(struct page page, const struct job_troubles *troubles);
void job_troubles_print_warnings(struct page page, const struct job_troubles *troubles);

/* For a final record or a snapshot. That of a list has no jobs in it, so `seen` must tell of them.
 */
void jobs_print(struct page page, const struct record *record, const struct job_troubles *seen);
