/* Groups of cgroup v2, which limit a workload's CPU time and memory. */
#pragma once

#include <sys/types.h>

#include "isolation/group.h"
#include "plan/controls.h"
#include "plan/params.h"

/* A process's path in the v1 hierarchy with that controller, or for "" in v2. NULL if there is
 * none. */
const char *cgroup_of(struct arena *arena, pid_t pid, const char *controller);

/* Where the groups of one run are made. */
struct cgroup_parent {
    const char *path;
    struct group own;       /* where perfgroup has moved, to let `path` have children; or none */
    struct strings enabled; /* the controllers that it then turned on there */
};

/* `controllers` are "cpu", "memory" or both. Close it after a failure too. */
bool cgroup_parent_open(struct arena *arena, struct strings controllers,
                        struct cgroup_parent *parent, struct error *err);

/* After all its groups have been removed. */
bool cgroup_parent_close(struct cgroup_parent *parent);

/* Adds to `applied` what the kernel has set. Remove it after a failure too. */
bool cgroup_make(struct arena *arena, const struct cgroup_parent *parent, struct limits limits,
                 struct group *group, struct params *applied, struct error *err);
bool cgroup_join(const struct group *group, pid_t pid, struct error *err);
bool cgroup_remove(struct group *group);

/* The number after `label` in one of its files, such as "oom_kill " in memory.events; or NaN. */
double cgroup_statistic(const struct group *group, const char *file, const char *label);
