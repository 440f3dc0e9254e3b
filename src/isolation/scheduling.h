/* A process's nice value, scheduling class and I/O class. Its descendants inherit them. */
#pragma once

#include <sys/types.h>

#include "plan/controls.h"
#include "plan/params.h"

/* For this process. It reads them back. False with errno. Safe between fork and exec. */
bool scheduling_apply(struct scheduling wanted);

/* For an errno of that. Always false. */
bool scheduling_refused(struct scheduling wanted, int cause, struct error *err);

/* Adds the keys that are set, as an experiment file has them. */
void scheduling_describe(struct arena *arena, struct scheduling scheduling, struct params *keys);

/* Names the group within which the kernel weighs its nice value: a cgroup or an autogroup. */
const char *scheduling_group(struct arena *arena, pid_t pid);

/* The nearest cgroup from this folder up that has the cpu controller. NULL for the root. */
const char *scheduling_group_around(struct arena *arena, const char *folder);
