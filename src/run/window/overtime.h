/*
 * With --restart, the end drops each workload's unfinished completion. That is fair to an ordinary
 * one, but would hide one that is stalled. So the end waits for those that are overdue. In a
 * switchback it waits for enough blocks.
 */
#pragma once

#include "run/state/run.h"

/*
 * For a workload that has exited at `end_ns`: if that would end the run too soon, puts the end off.
 */
void overtime_consider(struct run *run, const struct member *member, int64_t end_ns);

/* Once the run has ended: whether that cut short a completion of the workload that was overdue. */
bool overtime_cut_short(const struct run *run, const struct member *member);
