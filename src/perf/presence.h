/* How long a process and its descendants have run on certain CPUs, and not on others. */
#pragma once

#include <sys/types.h>

#include "base/cpuset.h"

/* Each CPU takes a descriptor, and an event for every thread. */
enum {
    PRESENCE_MOST_CPUS = 16
};

/* Closed when zeroed. */
struct presence {
    int fds[PRESENCE_MOST_CPUS];
    size_t count;
};

/*
 * It counts from the next exec. It stays closed if there are too many CPUs, or the kernel refuses.
 */
void presence_open(struct presence *presence, pid_t pid, struct cpuset cpus, bool descendants);
void presence_close(struct presence *presence);

/* UNKNOWN if it is closed. */
int64_t presence_ns(const struct presence *presence);
