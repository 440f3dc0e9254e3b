#include "plan/cpus.h"

#include <sys/param.h>

#include "machine/affinity.h"
#include "machine/topology.h"
#include "plan/cpumap.h"
#include "plan/place.h"

static struct cpu_map_request request_for(struct arena *arena, const struct plan *plan,
                                          size_t wanted)
{
    return (struct cpu_map_request){plan->cpus.allowed, affinity_reachable(arena), wanted};
}

static bool read_map(struct arena *arena, const struct plan *plan, size_t wanted,
                     struct cpu_map *map, struct error *err)
{
    const struct cpu_map_request request = request_for(arena, plan, wanted);

    for (size_t i = 0; i < plan->cpus.maps.count; i++)
        if (!cpu_map_parse(arena, plan->cpus.maps.at[i], &request, map, err))
            return FAIL_WITHIN(err, "--cpu-list");
    return true;
}

/* Like "0,1,0", for an error. */
static const char *sharing_example(struct arena *arena, struct cpuset cpus, size_t count)
{
    enum {
        MOST_SHOWN = 16
    };
    struct strings entries = {0};

    if (cpus.count)
        for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++)
            strings_add(arena, &entries, arena_printf(arena, "%u", cpus.at[i % cpus.count]));
    if (count > MOST_SHOWN)
        strings_add(arena, &entries, "...");
    return strings_join(arena, entries, ",");
}

static bool slots_from_map(struct arena *arena, struct plan *plan, size_t count,
                           struct cpuset **slots, struct error *err)
{
    struct cpu_map map = {0};

    if (!read_map(arena, plan, count, &map, err))
        return false;
    if (map.count < count)
        return FAIL(err, STATUS_USAGE,
                    "--cpu-list has %zu entr%s for %zu workloads. Give each its CPU; they may "
                    "share, as in -c %s",
                    map.count, map.count == 1 ? "y" : "ies", count,
                    sharing_example(arena, plan->cpus.allowed, count));
    if (map.cut_range)
        warnings_add(arena, &plan->notes, WARN_PLACEMENT,
                     "-c gives each workload one CPU, so part of %s is unused. To give one "
                     "workload the whole set, write '%s:'",
                     map.cut_range, map.cut_range);
    *slots = map.entries;
    return true;
}

bool cpus_for_slots(struct arena *arena, struct plan *plan, struct cpuset taken, size_t count,
                    struct cpuset **slots, struct error *err)
{
    const struct cpuset vacant = cpuset_without(arena, plan->cpus.allowed, taken);
    const uint32_t *chosen = vacant.at;

    if (plan->cpus.maps.count)
        return slots_from_map(arena, plan, count, slots, err);
    *slots = NEW_ARRAY(arena, struct cpuset, count);
    if (plan->cpus.no_pin || !count)
        return true;

    if (plan->cpus.placement != PLACE_NONE) {
        const struct topology *topology = plan_topology(arena, plan, err);

        chosen = topology ? place(arena, topology, vacant, plan->cpus.placement, count, err) : NULL;
        if (!chosen)
            return false;
    } else if (count > vacant.count) {
        return FAIL(err, STATUS_USAGE,
                    "%zu workload%s, and %zu CPU%s to run on (%s). Say how they share, as in -c "
                    "%s; or %s",
                    count, plural(count), vacant.count, plural(vacant.count),
                    vacant.count ? cpuset_format(arena, vacant) : "all are taken",
                    sharing_example(arena, plan->cpus.allowed, count),
                    plan->is_pool ? "mix fewer at a time with --mixes"
                                  : "run them in turn with --queue");
    }
    for (size_t i = 0; i < count; i++)
        (*slots)[i] = cpuset_of(arena, chosen[i]);
    return true;
}

static bool assign_lanes(struct arena *arena, struct plan *plan, struct error *err)
{
    struct cpu_map map = {0};
    struct cpuset used = {0};

    if (!plan->cpus.maps.count)
        strings_add(arena, &plan->cpus.maps, "*");
    if (!read_map(arena, plan, SIZE_MAX, &map, err))
        return false;
    for (size_t i = 0; i < map.count; i++) {
        if (cpuset_overlaps(map.entries[i], used))
            return FAIL(err, STATUS_USAGE,
                        "--cpu-list names a CPU twice, and --queue gives each job its CPU alone. "
                        "Name each once");
        cpuset_merge(arena, &used, map.entries[i]);
    }
    plan->cpus.lanes = map.entries;
    plan->cpus.lane_count = map.count;
    return true;
}

/* Those that name their own CPUs, as an experiment file lets them. */
static bool assign_own(struct arena *arena, struct plan *plan, struct cpuset *taken,
                       struct error *err)
{
    const char *rival = plan->queue                          ? "--queue"
                        : plan->cpus.no_pin                  ? "--no-pin"
                        : plan->cpus.placement != PLACE_NONE ? "--place"
                                                             : NULL;
    struct cpu_map_request request = {0};

    for (size_t i = 0; i < plan->count; i++) {
        struct workload *workload = &plan->workloads[i];

        if (!workload->cpu_list)
            continue;
        if (rival) {
            error_set(err, STATUS_USAGE, "'cpus' contradicts %s. Leave one out", rival);
            return workload_add_context(workload, err);
        }
        if (!request.reachable.count)
            request = request_for(arena, plan, 0);
        if (!cpu_set_parse(arena, workload->cpu_list, &request, &workload->cpus, err))
            return workload_add_context(workload, err);
        cpuset_merge(arena, taken, workload->cpus);
    }
    return true;
}

static bool assign_system(struct arena *arena, struct plan *plan, struct error *err)
{
    if (!plan->system.events.count)
        return true;

    const struct cpuset online = cpus_online(arena);
    const struct cpu_map_request request = {online, online, 0};
    return cpu_set_parse(arena, plan->system.cpu_list ? plan->system.cpu_list : "*", &request,
                         &plan->system.cpus, err) ||
           FAIL_WITHIN(err, "--system-cpus");
}

/* Entry i of a map is workload i's, even if that has CPUs of its own. */
static bool takes_slot(const struct plan *plan, const struct workload *workload)
{
    return workload_is_child(workload) && !workload->is_copy &&
           (!workload->cpu_list || plan->cpus.maps.count);
}

bool cpus_assign(struct arena *arena, struct plan *plan, struct error *err)
{
    struct cpuset taken = {0};
    struct cpuset *slots;
    size_t count = 0;

    if (!assign_system(arena, plan, err) || !assign_own(arena, plan, &taken, err))
        return false;
    if (plan->queue)
        return assign_lanes(arena, plan, err);

    for (size_t i = 0; i < plan->count; i++)
        count += takes_slot(plan, &plan->workloads[i]);
    if (!cpus_for_slots(arena, plan, taken, count, &slots, err))
        return false;
    for (size_t i = 0; i < plan->count; i++) {
        struct workload *workload = &plan->workloads[i];

        if (takes_slot(plan, workload) && !workload->cpu_list)
            workload->cpus = *slots;
        if (workload->is_copy)
            workload->cpus = workload[-1].cpus;
        slots += takes_slot(plan, workload);
    }
    return true;
}

/* In a queue, only jobs of different lanes ever run at the same time. */
static bool can_meet(const struct plan *plan, const struct cpuset *cpus, struct sharing sharing)
{
    for (size_t i = 1; i < sharing.count; i++)
        if (!plan->queue ||
            !cpuset_overlaps(cpus[sharing.workloads[0]], cpus[sharing.workloads[i]]))
            return true;
    return false;
}

static void share_level(struct arena *arena, const struct plan *plan, const struct cpuset *cpus,
                        enum level level, struct sharings *shared)
{
    SCOPED_ARENA(scratch);
    struct cpuset *units = NEW_ARRAY(&scratch, struct cpuset, plan->count);
    struct cpuset all = {0};
    struct sharing last = {0};

    for (size_t i = 0; i < plan->count; i++) {
        units[i] = topology_units(&scratch, plan->cpus.topology, cpus[i], level);
        cpuset_merge(&scratch, &all, units[i]);
    }
    for (size_t u = 0; u < all.count; u++) {
        struct sharing sharing = {.level = level_name(level)};

        for (size_t i = 0; i < plan->count; i++)
            if (cpuset_has(units[i], all.at[u]))
                APPEND(arena, sharing.workloads, sharing.count, i);
        if (sharing.count < 2 || !can_meet(plan, cpus, sharing) ||
            (sharing.count == last.count &&
             memcmp(sharing.workloads, last.workloads, last.count * sizeof(size_t)) == 0))
            continue;
        APPEND(arena, shared->at, shared->count, sharing);
        last = sharing;
    }
}

struct sharings cpus_shared_on(struct arena *arena, const struct plan *plan,
                               const struct cpuset *cpus)
{
    struct sharings shared = {.is_known = plan->cpus.topology || plan->count < 2 ||
                                          plan->cpus.lane_count == 1};

    if (plan->cpus.topology)
        for (enum level level = LEVEL_CPU; level <= LEVEL_NODE; level++)
            share_level(arena, plan, cpus, level, &shared);
    return shared;
}

struct sharings cpus_shared(struct arena *arena, struct plan *plan)
{
    SCOPED_ARENA(scratch);
    struct cpuset *cpus = NEW_ARRAY(&scratch, struct cpuset, plan->count);
    size_t pinned = 0;

    for (size_t i = 0; i < plan->count; i++) {
        cpus[i] = plan->workloads[i].cpus;
        pinned += cpus[i].count > 0;
    }
    if (pinned > 1 || plan->cpus.lane_count > 1)
        plan_topology(arena, plan, &(struct error){0});

    struct sharings shared = cpus_shared_on(arena, plan, cpus);
    shared.is_known &= (pinned > 1 || plan->count < 2 || plan->cpus.lane_count == 1);
    return shared;
}
