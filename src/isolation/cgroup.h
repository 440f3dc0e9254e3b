/* Groups of cgroup v2, which limit a workload's CPU time, memory and use of disks. */
#pragma once

#include <sys/types.h>

#include "isolation/group.h"
#include "plan/controls.h"
#include "plan/params.h"

/* Where the groups are made. It is closed when zeroed. */
struct cgroup_parent {
    const char *path;
    struct group own;       /* where perfgroup has moved, to let `path` have children; or none */
    struct strings enabled; /* the controllers that it then turned on there */
};

void cgroup_add_controllers(struct arena *arena, struct limits limits, struct strings *controllers);

/* One that is open gains the controllers that it lacks. Close it after a failure too. */
bool cgroup_parent_open(struct arena *arena, struct strings controllers,
                        struct cgroup_parent *parent, struct error *err);

/* After all its groups have been removed. */
void cgroup_parent_close(struct cgroup_parent *parent);

/* Adds to `applied` what the kernel has set. Remove it after a failure too. */
bool cgroup_make(struct arena *arena, const struct cgroup_parent *parent, struct limits limits,
                 struct group *group, struct params *applied, struct error *err);
bool cgroup_join(const struct group *group, pid_t pid, struct error *err);
bool cgroup_remove(struct group *group);
