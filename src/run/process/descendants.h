/*
 * Every process that the workloads have started, wherever it has gone. perfgroup is a subreaper,
 * so even a daemon stays among its descendants.
 */
#pragma once

#include <sys/resource.h>

#include "machine/process.h"

struct descendants {
    struct pids strangers; /* helpers, and children from before the exec of perfgroup */
    size_t room;           /* in that list */
};

/* Becomes a subreaper, and notes the strangers. */
void descendants_adopt(struct arena *arena, struct descendants *descendants);

/* Whether orphans below this process become its children. Otherwise they are gone for good. */
void descendants_adopt_orphans(bool adopt);

/* A child that is no workload. Neither it nor anything below it counts as a descendant. */
void descendants_add_stranger(struct arena *arena, struct descendants *descendants, pid_t pid);

/* Forgets a stranger that has been reaped, whose number may come again. */
void descendants_forget(struct descendants *descendants, pid_t pid);

/* Those that are perfgroup's own children: the workloads, and orphans. */
struct pids descendants_children(struct arena *arena, const struct descendants *descendants);
struct pids descendants_list(struct arena *arena, const struct descendants *descendants);
bool descendants_remain(const struct descendants *descendants);

/* Whether one of perfgroup's own children, alive or yet to be reaped, is in this process group. */
bool descendants_in_group(pid_t group);

/* What reaping it would give. False unless it is perfgroup's own, and has ended. */
bool descendants_peek_usage(pid_t child, struct rusage *rusage);

/*
 * Sends each signal of a list that ends with 0, once, to the `groups` and to all descendants
 * outside them.
 */
void descendants_signal(const struct descendants *descendants, struct pids groups,
                        const int *signals);
