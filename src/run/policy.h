/* The ways to start workloads: all together, or in turn as the jobs of a queue. */
#pragma once

#include "run/state/run.h"

const struct policy *policy_of(const struct plan *plan);

/* Signals the jobs that are past --job-timeout. */
void policy_end_overdue_jobs(struct run *run, int64_t now_ns);
