/* Attaches to a process that already runs. It is never signalled or moved. */
#pragma once

#include "run/run.h"

bool watch_start(struct run *run, struct member *member, struct error *err);

/* When its `pidfd` can be read: whether the process has ended. */
bool watch_is_over(const struct member *member);
