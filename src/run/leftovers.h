/* The processes that a workload leaves running when it exits. */
#pragma once

#include "run/run.h"

/*
 * A variable for the environment of a workload that will have a successor, or NULL. By that, even a
 * descendant in a session of its own can be told from those of the others.
 */
const char *leftovers_mark(struct arena *arena, const struct run *run, const struct member *member);

/* For one that has exited by itself: warns of any, and kills them if it has a `successor`. */
void leftovers_check(struct run *run, struct member *member, bool successor);
