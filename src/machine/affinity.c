#include "machine/affinity.h"

#include <errno.h>
#include <sched.h>

#include "base/file.h"

struct cpuset affinity_get(struct arena *arena, pid_t pid)
{
    SCOPED_ARENA(scratch);

    /* The kernel refuses a mask that is smaller than its own. */
    for (size_t bytes = sizeof(cpu_set_t); bytes <= 1 << 20; bytes *= 2) {
        const struct cpu_mask mask = {arena_alloc(&scratch, 1, bytes), bytes};

        if (sched_getaffinity(pid, bytes, (cpu_set_t *)mask.words) == 0)
            return cpuset_from_mask(arena, mask);
        if (errno != EINVAL)
            break;
    }
    return (struct cpuset){0};
}

bool affinity_set(struct cpuset cpus)
{
    SCOPED_ARENA(scratch);
    const struct cpu_mask mask = cpuset_mask(&scratch, cpus);

    return sched_setaffinity(0, mask.bytes, (const cpu_set_t *)mask.words) == 0;
}

struct cpuset cpus_online(struct arena *arena)
{
    const struct cpuset online =
        cpuset_parse(arena, file_text(arena, "/sys/devices/system/cpu/online"));

    return online.count ? online : affinity_get(arena, 0);
}

struct cpuset affinity_reachable(struct arena *arena)
{
    const struct cpuset allowed = affinity_get(arena, 0);
    const struct cpuset online = cpus_online(arena);

    /* The kernel trims a request to the cpuset, and does not say so. */
    if (cpuset_within(online, allowed) || !affinity_set(online))
        return allowed;

    const struct cpuset reachable = affinity_get(arena, 0);
    affinity_set(allowed);
    return reachable;
}
