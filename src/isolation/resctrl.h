/* Groups of resctrl, which give a workload some ways of the L3 cache, and limit its memory
 * bandwidth. */
#pragma once

#include <sys/types.h>

#include "isolation/group.h"
#include "plan/controls.h"
#include "plan/params.h"

/* Adds to `applied` what the kernel has set. Remove it after a failure too. */
bool resctrl_make(struct arena *arena, struct partition partition, struct cpuset cpus,
                  struct group *group, struct params *applied, struct error *err);

/* How long a new group may take to be held to its bandwidth. 0 where that is at once. */
int64_t resctrl_settling_ns(void);

/* For a process that has one thread. */
bool resctrl_join(const struct group *group, pid_t pid, struct error *err);
bool resctrl_remove(struct group *group);

/* Whether the default group, which holds all other processes, may fill some of these ways. */
bool resctrl_default_overlaps(uint64_t ways);

/*
 * "llc_occupancy" or "mbm_total_bytes", summed over the caches. NaN unless those of `cpus` all give
 * a number, or nothing has run in the group yet.
 */
double resctrl_statistic(const struct group *group, const char *event, struct cpuset cpus,
                         bool is_unused);
