#include "machine/topology.h"

#include <stdlib.h>

int topology_site_order(const void *a, const void *b)
{
    const struct cpu_site *left = a;
    const struct cpu_site *right = b;

    return (left->cpu > right->cpu) - (left->cpu < right->cpu);
}

const struct cpu_site *topology_site(const struct topology *topology, uint32_t cpu)
{
    const struct cpu_site key = {.cpu = cpu};

    return topology->count
               ? bsearch(&key, topology->sites, topology->count, sizeof key, topology_site_order)
               : NULL;
}

struct cpuset topology_units(struct arena *arena, const struct topology *topology,
                             struct cpuset cpus, enum level level)
{
    struct cpuset units = {0};

    if (level == LEVEL_CPU)
        return cpus;
    for (size_t i = 0; i < cpus.count; i++) {
        const struct cpu_site *site = topology_site(topology, cpus.at[i]);

        if (site && site->unit[level] != NO_UNIT)
            cpuset_add(arena, &units, (uint32_t)site->unit[level]);
    }
    return units;
}

const char *level_name(enum level level)
{
    static const char *const names[LEVELS] = {"cpu", "core", "l2", "l3", "node", "package"};

    return names[level];
}
