/*
 * A folder of cgroup v2 or resctrl that perfgroup has made. It is locked for as long as its maker
 * lives, so that a later perfgroup can tell those that were left behind.
 */
#pragma once

#include "base/text.h"

struct group {
    const char *path; /* NULL if there is none */
    int lock;
};

/* Takes away what keeps a folder from being removed. */
typedef void group_emptier(const char *path);

/* Locks `parent` against other perfgroups, and removes the groups of those that were killed. Gives
 * a descriptor that holds the lock, or -1. */
int group_lock_parent(const char *parent, group_emptier *empty);

/* With that lock. False with errno. */
bool group_make(struct arena *arena, const char *parent, struct group *group);

/* True if there was none, too. */
bool group_remove(struct group *group, group_emptier *empty);

/* One write to a file of a folder. False with errno. */
bool group_write(const char *folder, const char *file, const char *format, ...) PRINTF_LIKE(3, 4);
