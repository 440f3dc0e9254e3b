/* The processes that a workload leaves running when it exits. */
#pragma once

#include "run/state/run.h"

/*
 * For one that has exited by itself: warns of any, and kills them if it has a `successor`. A job
 * has then failed, since its work is not done.
 */
void leftovers_check(struct run *run, struct member *member, bool successor);

/* Whether a process is in the workload's process group, or has inherited its scratch folder. */
bool leftovers_bear_mark(const struct member *member, pid_t orphan);

/* Once it is reaped: adds to its family the orphans that it has left, with what they have used. */
void leftovers_adopt(struct run *run, struct member *member);
