/* Acts on what the poller reports, and on deadlines. */
#pragma once

#include "run/state/run.h"

/* Acts on whatever happens, until the window has closed. */
void loop_until_over(struct run *run);

/* Waits until something happens or `due_ns` has come, and acts on it. */
void loop_once(struct run *run, int64_t due_ns);
