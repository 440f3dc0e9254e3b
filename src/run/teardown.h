/* The one way out of a run that has children. */
#pragma once

#include "run/state/run.h"

/* SIGTERM, the grace time, SIGKILL; until no descendant is left. The window has closed. */
void teardown(struct run *run);
