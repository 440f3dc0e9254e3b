/* Acts on what the poller reports, and on deadlines. */
#pragma once

#include "run/state/run.h"

/* Waits until something happens or a deadline has come, and acts on it. */
void loop_step(struct run *run);

/* Waits until something happens or `due_ns` has come, and acts on it. */
void loop_once(struct run *run, int64_t due_ns);
