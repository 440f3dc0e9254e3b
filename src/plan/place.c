#include "plan/place.h"

#include <sys/param.h>

static const struct {
    const char *name, *needs;
} placements[] = {
    [PLACE_NONE] = {"", ""},
    [PLACE_SPREAD] = {"spread", "CPUs"},
    [PLACE_SMT] = {"smt", "hardware threads in one core"},
    [PLACE_CACHE] = {"cache", "cores under one last-level cache"},
    [PLACE_NUMA] = {"numa", "NUMA nodes"},
    [PLACE_SAME] = {"same", "CPU"},
};

struct sites {
    const struct cpu_site **at;
    size_t count;
};

bool placement_parse(const char *name, enum placement *placement, struct error *err)
{
    for (*placement = PLACE_SPREAD; *placement < COUNT_OF(placements); ++*placement)
        if (same(name, placements[*placement].name))
            return true;
    return FAIL(err, STATUS_USAGE, "'%s' is no placement. Choose spread, smt, cache, numa or same",
                name);
}

const char *placement_name(enum placement placement)
{
    return placements[placement].name;
}

static void add(struct arena *arena, struct sites *sites, const struct cpu_site *site)
{
    APPEND(arena, sites->at, sites->count, site);
}

static size_t sharers(struct sites chosen, const struct cpu_site *site, enum level level)
{
    size_t count = 0;

    for (size_t i = 0; i < chosen.count; i++)
        count += site->unit[level] != NO_UNIT && chosen.at[i]->unit[level] == site->unit[level];
    return count;
}

/* Sharing an inner level is worse than any amount of sharing further out. */
static bool shares_less(struct sites chosen, const struct cpu_site *a, const struct cpu_site *b,
                        enum level outermost)
{
    for (enum level level = LEVEL_CPU; level <= outermost; level++) {
        const size_t with_a = sharers(chosen, a, level);
        const size_t with_b = sharers(chosen, b, level);

        if (with_a != with_b)
            return with_a < with_b;
    }
    return false;
}

/* Up to `count` of `pool`, no two in one unit of `apart`, and sharing as little as can be. */
static struct sites scatter(struct arena *arena, struct sites pool, enum level apart, size_t count)
{
    /* Cores under one cache are not driven apart to its several nodes. */
    const enum level outermost = apart == LEVEL_CORE ? LEVEL_L2 : LEVEL_PACKAGE;
    struct sites chosen = {0};

    while (chosen.count < count) {
        const struct cpu_site *best = NULL;

        for (size_t i = 0; i < pool.count; i++)
            if (!sharers(chosen, pool.at[i], apart) &&
                (!best || shares_less(chosen, pool.at[i], best, outermost)))
                best = pool.at[i];
        if (!best)
            break;
        add(arena, &chosen, best);
    }
    return chosen;
}

static int32_t home(const struct cpu_site *site, enum placement placement)
{
    return placement == PLACE_SMT ? site->unit[LEVEL_CORE] : site->last_cache;
}

/* The first core or cache with room for all, or else the roomiest. */
static struct sites gather(struct arena *arena, struct sites pool, enum placement placement,
                           size_t count)
{
    struct cpuset tried = {0};
    struct sites best = {0};

    for (size_t i = 0; i < pool.count && best.count < count; i++) {
        const int32_t unit = home(pool.at[i], placement);
        struct sites within = {0};

        if (unit == NO_UNIT || cpuset_has(tried, (uint32_t)unit))
            continue;
        cpuset_add(arena, &tried, (uint32_t)unit);
        for (size_t j = i; j < pool.count; j++)
            if (home(pool.at[j], placement) == unit)
                add(arena, &within, pool.at[j]);

        const struct sites chosen =
            scatter(arena, within, placement == PLACE_SMT ? LEVEL_CPU : LEVEL_CORE, count);
        if (chosen.count > best.count)
            best = chosen;
    }
    return best;
}

const uint32_t *place(struct arena *arena, const struct topology *topology, struct cpuset allowed,
                      enum placement placement, size_t count, struct error *err)
{
    SCOPED_ARENA(scratch);
    const size_t needed = placement == PLACE_SAME ? 1 : count;
    uint32_t *cpus = NEW_ARRAY(arena, uint32_t, count);
    struct sites pool = {0};

    for (size_t i = 0; i < topology->count; i++)
        if (cpuset_has(allowed, topology->sites[i].cpu))
            add(&scratch, &pool, &topology->sites[i]);

    const struct sites chosen =
        placement == PLACE_SMT || placement == PLACE_CACHE
            ? gather(&scratch, pool, placement, needed)
            : scatter(&scratch, pool, placement == PLACE_NUMA ? LEVEL_NODE : LEVEL_CPU, needed);
    if (chosen.count < needed) {
        const size_t cores = topology_units(&scratch, topology, allowed, LEVEL_CORE).count;
        const size_t nodes = topology_units(&scratch, topology, allowed, LEVEL_NODE).count;

        error_set(err, STATUS_FAILED,
                  "--place %s needs %zu %s, and the allowed CPUs offer %zu: they are %s, in %zu "
                  "core%s on %zu node%s. Choose another placement, or CPUs with -c",
                  placements[placement].name, needed, placements[placement].needs, chosen.count,
                  cpuset_format(&scratch, allowed), cores, plural(cores), nodes, plural(nodes));
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        cpus[i] = chosen.at[MIN(i, needed - 1)]->cpu;
    return cpus;
}
