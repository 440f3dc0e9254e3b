/* Which CPUs there are, and which a process may run on. */
#pragma once

#include <sys/types.h>

#include "base/cpuset.h"

/* The CPUs that `pid` (0: this thread) is allowed. Empty if they cannot be read. */
struct cpuset affinity_get(struct arena *arena, pid_t pid);

/* Moves this thread. Sets errno on failure. */
bool affinity_set(struct cpuset cpus);

/* What this thread could ask for and get: its own CPUs, isolated ones, those beyond taskset. */
struct cpuset affinity_reachable(struct arena *arena);

struct cpuset cpus_online(struct arena *arena);
