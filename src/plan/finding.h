/* Finds what already runs, by any of the names that a user may give it. */
#pragma once

#include "machine/process.h"
#include "plan/plan.h"

/* These two append what they find. `by_line` reads whole command lines in place of names. */
bool find_by_pid(struct arena *arena, const char *text, struct pids *found, struct error *err);
bool find_by_name(struct arena *arena, const char *pattern, bool by_line, struct pids *found,
                  struct error *err);

/* What a target's key leads to now. It has one of the two, or both. */
struct found {
    const char *cgroup; /* the folder of one that has all its processes, and no others */
    struct pids roots;  /* processes that are its own with all their descendants */
};

bool find_target(struct arena *arena, char *const *environment, struct target target,
                 struct found *found, struct error *err);

/* What to call it. Processes go by their program. */
const char *found_label(struct arena *arena, struct target target, struct found found);

/* What to put after a runtime's command, and before a container's name, to get its first pid. */
#define CONTAINER_PID_QUERY "inspect --format {{.State.Pid}}"

/* The folder of the cgroup of the container with this first process; NULL if it has none. */
const char *find_container_cgroup(struct arena *arena, pid_t pid);
