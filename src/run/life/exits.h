/* What happens when a workload ends: from the first hint, to its reaping and its successor. */
#pragma once

#include "run/state/run.h"

void exits_on_hangup(struct run *run, struct member *member);

/* An attached process is gone. */
void exits_on_pidfd(struct run *run, struct member *member);

/* The same for those whose cgroup has been seen to be gone. */
void exits_check_cgroups(struct run *run);

/* Takes in every child that has exited or stopped. SIGCHLD is only a prompt to do so. */
void exits_reap(struct run *run);
