/* Where a workload's standard streams lead. Safe between fork and exec. */
#pragma once

#include "plan/plan.h"

/*
 * Each gives the descriptor to use, which may be one of the caller's own three; or -1 with errno.
 * `output` is what streams_output gave.
 */
int streams_input(const struct workload *workload);
int streams_output(const struct plan *plan, const struct workload *workload);
int streams_errors(const struct plan *plan, const struct workload *workload, int output);

/* Opens a log. -1 with errno. */
int streams_append_to(const char *path);

/* Whether opening one may wait for another process, as with a FIFO. */
bool streams_may_block(const struct workload *workload);
