/* Keeps what the workloads of one run write to standard error, to show if they fail. */
#pragma once

#include "record/record.h"

struct stderr_capture {
    int *fds; /* unnamed files, one for each slot */
    size_t count;
};

/* A copy of the plan whose unlogged standard error goes to the capture, which is emptied. */
bool stderr_capture_prepare(struct arena *arena, struct stderr_capture *stderr_capture,
                            struct plan *plan, struct error *err);
void stderr_capture_close(struct stderr_capture *stderr_capture);

/* The last few lines of a workload's standard error, or NULL. */
const char *stderr_capture_last_words(struct arena *arena, const struct workload *workload);
