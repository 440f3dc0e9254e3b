/*
 * Looks at the threads of each workload from time to time. The kernel forgets how long a thread has
 * waited when that ends, and who descends from whom when a parent does.
 */
#pragma once

#include "run/state/run.h"

/* For a life that is about to begin. */
void tracking_begin(struct run *run, struct member *member);

/* Looks at those that are due, and sets the time of the next look. */
void tracking_look(struct run *run);

/* A workload that was a lone thread has started another, or has ended. */
void tracking_on_fork(struct run *run, struct member *member);

void tracking_end(struct run *run, struct member *member);
