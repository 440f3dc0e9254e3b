/* The last word on a queue, whose jobs have each had a line. */
#pragma once

#include "base/warning_tally.h"
#include "output/document.h"
#include "record/record.h"

/* What a line has no room for. It does not grow with the number of jobs. Empty when zeroed. */
struct job_troubles {
    struct strings failed; /* the first few names */
    struct warning_tally warnings;
};

void job_troubles_add(struct arena *arena, struct job_troubles *troubles, const struct record *job);
void job_troubles_describe_failed(struct document *document, const struct job_troubles *troubles);

/* One of each kind. */
struct warnings job_troubles_warnings(struct arena *arena, const struct job_troubles *troubles);

/* For a final record or a snapshot. That of a list has no jobs in it, so `seen` tells of them. */
void jobs_describe(struct document *document, const struct record *record,
                   const struct job_troubles *seen);
