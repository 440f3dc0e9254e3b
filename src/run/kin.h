/*
 * Every process that the workloads have started, wherever it has gone. perfgroup is a subreaper,
 * so even a daemon stays among its descendants.
 */
#pragma once

#include "machine/process.h"

struct kin {
    struct pids strangers; /* children from before the exec of perfgroup, which are not its own */
};

/* Becomes a subreaper, and notes the strangers. */
void kin_adopt(struct arena *arena, struct kin *kin);

/* Forgets a stranger that has been reaped, whose number may come again. */
void kin_forget(struct kin *kin, pid_t pid);

/* Those that are perfgroup's own children: the workloads, and orphans. */
struct pids kin_children(struct arena *arena, const struct kin *kin);
struct pids kin_list(struct arena *arena, const struct kin *kin);
bool kin_remain(const struct kin *kin);

/*
 * Sends each signal of a list that ends with 0, once, to the `groups` and to all kin outside them.
 */
void kin_signal(const struct kin *kin, struct pids groups, const int *signals);
