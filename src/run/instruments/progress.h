/* How much work a workload of a switchback has done: a count of an event, or its bytes. */
#pragma once

#include <sys/resource.h>

#include "run/state/instrument.h"

extern const struct instrument progress_instrument;

/* In all its lives. For an event, that is as of the latest read of its counters. */
double progress_read(const struct run *run, struct member *member);

struct progress_record progress_describe(const struct member *member);

/* As wait4, but it keeps the bytes of the process for its `owner`, which may be NULL. */
void progress_reap(struct member *owner, pid_t pid, int *status, struct rusage *rusage);
