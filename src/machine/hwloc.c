#include "machine/hwloc.h"

#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/library.h"

#define FUNCTIONS(X)            \
    X(hwloc_topology_init)      \
    X(hwloc_topology_set_flags) \
    X(hwloc_topology_load)      \
    X(hwloc_topology_destroy)   \
    X(hwloc_get_type_depth)     \
    X(hwloc_get_obj_by_depth)   \
    X(hwloc_bitmap_first)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;

/*
 * hwloc's plugins find GPUs and PCI devices, and take ten times as long to load as the topology;
 * its x86 component would run on each CPU in turn. Workloads do not see these variables: their
 * environment is copied before.
 */
static bool load_hwloc(struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};

    setenv("HWLOC_PLUGINS_PATH", "", 0);
    if (!getenv("HWLOC_SYNTHETIC") && !getenv("HWLOC_XMLFILE"))
        setenv("HWLOC_COMPONENTS", "-x86", 0);
    return library_load("libhwloc.so.15", "libhwloc15", symbols, COUNT_OF(symbols), err);
}

static int32_t first_cpu(const struct hwloc_obj *object)
{
    return lib.hwloc_bitmap_first(object->cpuset);
}

/* Walks up from the CPU. Going by depth fails when offline siblings put cores at two depths. */
static struct cpu_site locate(const struct hwloc_obj *cpu, struct topology *topology)
{
    struct cpu_site site = {.cpu = cpu->os_index, .last_cache = NO_UNIT};

    for (enum level level = 0; level < LEVELS; level++)
        site.unit[level] = NO_UNIT;
    site.unit[LEVEL_CPU] = site.unit[LEVEL_CORE] = (int32_t)cpu->os_index;
    site.unit[LEVEL_NODE] = lib.hwloc_bitmap_first(cpu->nodeset);

    for (const struct hwloc_obj *above = cpu->parent; above; above = above->parent) {
        if (above->type == HWLOC_OBJ_CORE)
            site.unit[LEVEL_CORE] = first_cpu(above);
        if (above->type == HWLOC_OBJ_PACKAGE)
            site.unit[LEVEL_PACKAGE] =
                (int32_t)(above->os_index == HWLOC_UNKNOWN_INDEX ? above->logical_index
                                                                 : above->os_index);
        if (above->type >= HWLOC_OBJ_L2CACHE && above->type <= HWLOC_OBJ_L5CACHE)
            site.last_cache = first_cpu(above);
        if (above->type == HWLOC_OBJ_L2CACHE || above->type == HWLOC_OBJ_L3CACHE) {
            const enum level level = above->type == HWLOC_OBJ_L2CACHE ? LEVEL_L2 : LEVEL_L3;

            site.unit[level] = first_cpu(above);
            if (!topology->count)
                topology->cache_bytes[level] = above->attr->cache.size;
        }
    }
    return site;
}

static bool read_sites(struct arena *arena, struct topology *topology, struct error *err)
{
    hwloc_topology_t tree = NULL;

    if (!load_hwloc(err))
        return false;
    if (lib.hwloc_topology_init(&tree) == 0 &&
        lib.hwloc_topology_set_flags(tree, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
        lib.hwloc_topology_load(tree) == 0) {
        const struct hwloc_obj *cpu =
            lib.hwloc_get_obj_by_depth(tree, lib.hwloc_get_type_depth(tree, HWLOC_OBJ_PU), 0);

        for (; cpu; cpu = cpu->next_cousin)
            APPEND(arena, topology->sites, topology->count, locate(cpu, topology));
    }

    const int cause = errno;
    if (tree)
        lib.hwloc_topology_destroy(tree);
    return topology->count ||
           FAIL(err, STATUS_FAILED, "cannot read the machine's topology: %s. Is /sys mounted?",
                strerror(cause));
}

bool topology_load(struct arena *arena, struct topology *topology, struct error *err)
{
    *topology = (struct topology){0};
    if (!read_sites(arena, topology, err))
        return false;
    qsort(topology->sites, topology->count, sizeof *topology->sites, topology_site_order);
    return true;
}
