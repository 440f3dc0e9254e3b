/*
 * Pausing a workload with all its descendants. A stop outlives whoever sent it, so every process
 * group that they have is tied to perfgroup's life.
 */
#pragma once

#include "run/state/run.h"

/* Either may be so already. Both also tie the groups that it has made since the last call. */
void pausing_stop(struct run *run, struct member *member);
void pausing_continue(struct run *run, struct member *member);

/* For a life that has just begun: stops it, if its workload is to be paused. */
void pausing_catch_up(const struct member *member);

/* Kills what is left in the groups that were tied. */
void pausing_end(struct member *member);
