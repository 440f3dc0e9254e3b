/* Groups of resctrl, which give a workload some ways of the L3 cache, and limit its memory
 * bandwidth. */
#pragma once

#include <sys/types.h>

#include "isolation/group.h"
#include "plan/controls.h"
#include "plan/params.h"

/* Adds to `applied` what the kernel has set. Remove it after a failure too. */
bool resctrl_make(struct arena *arena, struct partition partition, struct group *group,
                  struct params *applied, struct error *err);

/* For a process that has one thread. */
bool resctrl_join(const struct group *group, pid_t pid, struct error *err);
bool resctrl_remove(struct group *group);

/* Whether the default group, which holds all other processes, may fill some of these ways. */
bool resctrl_default_overlaps(uint64_t ways);

/* "llc_occupancy" or "mbm_total_bytes", summed over the caches. NaN unless all give a number. */
double resctrl_statistic(const struct group *group, const char *event);
