/* What the CPUs share, as plain data.  */
#pragma once

#include "base/cpuset.h"

enum level {
    LEVEL_CPU,
    LEVEL_CORE,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_NODE,
    LEVEL_PACKAGE,
    LEVELS
};

/* The machine has no such level, or does not tell. */
#define NO_UNIT (-1)

struct cpu_site {
    uint32_t cpu;
    /* Equal for CPUs that share the level. CPUs, nodes and packages have the kernel's numbers. */
    int32_t unit[LEVELS];
    int32_t last_cache; /* likewise, for the outermost cache at whichever level */
};

struct topology {
    struct cpu_site *sites; /* the online CPUs, ascending */
    size_t count;
    uint64_t cache_bytes[LEVELS]; /* of the first CPU's L2 and L3, or 0 */
};

/* For qsort. */
int topology_site_order(const void *a, const void *b);

/* NULL if there is no such CPU. */
const struct cpu_site *topology_site(const struct topology *topology, uint32_t cpu);

/* The units of a level that `cpus` lie in. */
struct cpuset topology_units(struct arena *arena, const struct topology *topology,
                             struct cpuset cpus, enum level level);

/* "cpu", "core", "l2", "l3", "node", "package". */
const char *level_name(enum level level);
