/* The processes that a workload leaves running when it exits. */
#pragma once

#include "run/state/run.h"

/*
 * For one that has exited by itself: warns of any, and kills them if it has a `successor`. A job
 * has then failed, since its work is not done.
 */
void leftovers_check(struct run *run, struct member *member, bool successor);
