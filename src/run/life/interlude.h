/*
 * The time between a workload's exit and the start of its successor. The chores of both are done by
 * helper processes, so that the supervisor goes on watching the others.
 */
#pragma once

#include "run/state/run.h"

/* For one that has been reaped: closes its start, and then opens and launches that of the next. */
void interlude_begin(struct run *run, struct member *member, bool restart);

/* Its helper has reported, or died. */
void interlude_on_report(struct run *run, struct member *member);

/* Passes on to the helpers that perfgroup has been asked to end. */
void interludes_interrupt(const struct run *run);

bool interludes_remain(const struct run *run);
