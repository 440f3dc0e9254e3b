#include "plan/plan.h"

#include "machine/hwloc.h"
#include "machine/topology.h"

struct plan plan_start(char *const *environment)
{
    return (struct plan){
        .environment = environment,
        .counting.scale = true,
        .stop = {.grace_ns = SECOND, .ready_timeout_ns = 30 * SECOND},
        .repeat = 1,
    };
}

bool workload_add_context(const struct workload *workload, struct error *err)
{
    if (workload->name)
        error_add_context(err, "workload '%s'", workload->name);
    if (workload->origin)
        error_add_context(err, "%s", workload->origin);
    return false;
}

const struct topology *plan_topology(struct arena *arena, struct plan *plan, struct error *err)
{
    if (!plan->cpus.topology) {
        struct topology *topology = NEW(arena, struct topology);

        if (topology_load(arena, topology, err))
            plan->cpus.topology = topology;
    }
    return plan->cpus.topology;
}

struct cpuset plan_cpus_of(const struct plan *plan, const struct workload *workload)
{
    return workload->cpus.count    ? workload->cpus
           : plan->cpus.lane_count ? plan->cpus.lanes[0]
                                   : plan->cpus.allowed;
}

bool plan_has_weights(const struct plan *plan)
{
    FOR_EACH_WORKLOAD (workload, plan)
        if (workload->controls.limits.cpu_weight)
            return true;
    return plan->meets_weights;
}

bool plan_restarts(const struct plan *plan, const struct workload *workload)
{
    return workload_is_child(workload) && (workload->role == ROLE_BACKGROUND ||
                                           (workload_is_measured(workload) && plan->stop.restart));
}

bool plan_has_successor(const struct plan *plan, const struct workload *workload)
{
    return plan->queue || plan_restarts(plan, workload);
}

const char *path_in_scratch(const char *path)
{
    static const char *const spellings[] = {"$PERFGROUP_TMP", "${PERFGROUP_TMP}"};

    if (path) {
        for (size_t i = 0; i < COUNT_OF(spellings); i++) {
            const char *rest = after_prefix(path, spellings[i]);

            if (rest && (!*rest || *rest == '/'))
                return rest;
        }
    }
    return NULL;
}

const char *plan_until_name(const struct plan *plan)
{
    return plan->stop.until == UNTIL_NAMED ? plan->stop.until_name
           : plan->stop.until == UNTIL_ALL ? "all"
                                           : "first";
}

struct workload *plan_find(const struct plan *plan, const char *name, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};

    for (size_t i = 0; i < plan->count; i++) {
        if (same(plan->workloads[i].name, name))
            return &plan->workloads[i];
        strings_add(&scratch, &names, plan->workloads[i].name);
    }
    error_set(err, STATUS_USAGE, "no workload is named '%s'.%s Give one of: %s", name,
              strings_suggest(&scratch, names, name), strings_join(&scratch, names, ", "));
    return NULL;
}
