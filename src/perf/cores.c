#include "perf/cores.h"

#include "machine/host.h"
#include "perf/abi.h"

enum {
    SLOTS = 0x0400,
    FIRST_METRIC = 0x8000,
    LAST_METRIC = 0x8700
};

/* Left alone, a generic event binds to the big cores' PMU and reads 0 on the others. */
const char *cores_bind(struct arena *arena, const struct pmu *core, const struct event *event,
                       struct perf_event_attr *attr)
{
    struct event own = event_make(event->name, 0, 0);

    if (!core)
        return "the workload may run on cores of several kinds, whose counts do not add up. Pin it "
               "to one kind with -c";
    if (event->core_terms &&
        pmu_apply_terms(arena, core, event->core_terms, &own, &(struct error){0})) {
        attr->type = core->type;
        attr->config = own.attr.config;
        attr->config1 = own.attr.config1;
        attr->config2 = own.attr.config2;
    } else if (event->pmu && event->pmu != core) {
        return arena_printf(
            arena, "it belongs to %s (CPUs %s), and these CPUs have %s. Choose others with -c",
            event->pmu->name, cpuset_format(arena, event->pmu->cpus), core->name);
    } else if (event->pmu || event->attr.type == PERF_TYPE_RAW) {
        attr->type = core->type;
    } else {
        attr->config |= (uint64_t)core->type << PMU_TYPE_SHIFT;
    }
    return NULL;
}

enum topdown_role cores_topdown_role(const struct pmu *core, const struct perf_event_attr *attr)
{
    const bool is_metric =
        attr->config >= FIRST_METRIC && attr->config <= LAST_METRIC && !(attr->config & 0xff);

    if (!core || attr->type != core->type || !(is_metric || attr->config == SLOTS) ||
        !pmu_has_alias(core, "slots"))
        return TOPDOWN_NONE;
    return is_metric ? TOPDOWN_METRIC : TOPDOWN_SLOTS;
}

struct event cores_slots_for(const struct pmu *core, const struct event *metric)
{
    struct event slots = event_make("slots", core->type, SLOTS);

    slots.pmu = core;
    slots.need = metric->need;
    slots.modes_given = metric->modes_given;
    slots.attr.exclude_user = metric->attr.exclude_user;
    slots.attr.exclude_kernel = metric->attr.exclude_kernel;
    slots.attr.exclude_hv = metric->attr.exclude_hv;
    return slots;
}

const char *cores_caveat(const struct perf_event_attr *attr)
{
    const uint32_t config = (uint32_t)attr->config;

    if (attr->type != PERF_TYPE_HW_CACHE ||
        (config != PERF_COUNT_HW_CACHE_DTLB && config != PERF_COUNT_HW_CACHE_ITLB) ||
        !host_is_zen())
        return NULL;
    return config == PERF_COUNT_HW_CACHE_DTLB
               ? "on AMD Zen, dTLB-loads counts only what missed the first-level TLB, so the dTLB "
                 "miss rate is that of the second level"
               : "on AMD Zen, iTLB-loads counts only what missed the first-level TLB and hit the "
                 "second";
}
