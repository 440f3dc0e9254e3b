/* The rules are those of Linux 6.12; each function names the files that it follows. */
#include "machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIXED_INSTRUCTIONS = 1,
    FIXED_CYCLES = 2,
    FIXED_SLOTS = 4
};

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static bool is_hardware(const struct perf_event_attr *attr, uint32_t id)
{
    return attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == id;
}

static bool excludes(const struct perf_event_attr *attr)
{
    return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
           attr->exclude_host || attr->exclude_guest;
}

static bool is_little(int cpu)
{
    const char *little = getenv("STANDIN_LITTLE");

    return little && cpu == strtol(little, NULL, 10);
}

bool machine_has_on(uint32_t pmu, int cpu)
{
    return !machine_chosen()->little_general || cpu < 0 || is_little(cpu) == (pmu == PMU_LITTLE);
}

/* arch/x86/events/intel/core.c: intel_pmu_hw_config. */
static int intel(struct call call, uint32_t pmu, struct demand *demand)
{
    const struct perf_event_attr *attr = call.attr;
    const bool has_topdown = pmu == PMU_CORE && !is_generic(attr);

    *demand = (struct demand){pmu, .general = true};
    if (is_hardware(attr, PERF_COUNT_HW_INSTRUCTIONS))
        demand->fixed = FIXED_INSTRUCTIONS;
    if (is_hardware(attr, PERF_COUNT_HW_CPU_CYCLES))
        demand->fixed = FIXED_CYCLES;
    if (has_topdown && attr->config == 0x400)
        *demand = (struct demand){pmu, FIXED_SLOTS, .is_slots = true};
    if (has_topdown && attr->config >= 0x8000 && attr->config <= 0x8700 && !(attr->config & 0xff)) {
        demand->general = false;
        return call.leader && call.leader->is_slots && !attr->sample_period ? 0 : EINVAL;
    }
    return 0;
}

static int intel_server(struct call call, struct demand *demand)
{
    return is_generic(call.attr) || call.attr->type == PMU_CORE ? intel(call, PMU_CORE, demand) : 0;
}

/* kernel/events/core.c: perf_init_event; arch/x86/events/core.c: x86_pmu_event_init. */
static int intel_hybrid(struct call call, struct demand *demand)
{
    const bool generic = is_generic(call.attr);
    uint32_t pmu = generic ? (uint32_t)(call.attr->config >> 32) : call.attr->type;

    if (generic && !pmu)
        pmu = is_little(call.cpu) ? PMU_LITTLE : PMU_CORE;
    if (pmu != PMU_CORE && pmu != PMU_LITTLE)
        return generic ? ENOENT : 0;
    return machine_has_on(pmu, call.cpu) ? intel(call, pmu, demand) : ENOENT;
}

/* arch/x86/events/amd/core.c: amd_pmu_hw_config; ibs.c: forward_event_to_ibs, perf_ibs_init. */
static int amd_zen4(struct call call, struct demand *demand)
{
    const struct perf_event_attr *attr = call.attr;

    if (!is_generic(attr) && attr->type != PMU_CORE)
        return 0;
    *demand = (struct demand){attr->precise_ip ? PMU_IBS : PMU_CORE, .general = !attr->precise_ip};
    if (attr->precise_ip && (attr->precise_ip > 2 || !is_hardware(attr, PERF_COUNT_HW_CPU_CYCLES)))
        return EOPNOTSUPP;
    return attr->precise_ip && (!attr->sample_period || excludes(attr)) ? EINVAL : 0;
}

/* drivers/perf/arm_pmu.c: armpmu_event_init; arm_pmuv3.c: armv8pmu_get_event_idx. */
static int arm(const struct perf_event_attr *attr, uint32_t pmu, struct demand *demand)
{
    const bool cycles =
        is_hardware(attr, PERF_COUNT_HW_CPU_CYCLES) || (!is_generic(attr) && attr->config == 0x11);

    *demand = (struct demand){pmu, cycles ? FIXED_CYCLES : 0, .general = true};
    return 0;
}

/* drivers/perf/arm_dsu_pmu.c: dsu_pmu_event_init. */
static int arm_dsu(struct call call, struct demand *demand)
{
    const struct perf_event_attr *attr = call.attr;

    if (attr->type == PMU_DSU) {
        *demand = (struct demand){PMU_DSU, .general = true};
        return attr->sample_period ? EOPNOTSUPP : call.of_task || excludes(attr) ? EINVAL : 0;
    }
    return is_generic(attr) || attr->type == PERF_TYPE_RAW || attr->type == PMU_ARM
               ? arm(attr, PMU_ARM, demand)
               : 0;
}

/* Before 6.6, Arm's PMUs lacked PERF_PMU_CAP_EXTENDED_HW_TYPE. */
static int arm_mixed(struct call call, struct demand *demand)
{
    const struct perf_event_attr *attr = call.attr;

    if (is_generic(attr))
        return attr->config >> 32 ? ENOENT
                                  : arm(attr, is_little(call.cpu) ? PMU_LITTLE : PMU_ARM, demand);
    if (attr->type != PMU_ARM && attr->type != PMU_LITTLE)
        return 0;
    return machine_has_on(attr->type, call.cpu) ? arm(attr, attr->type, demand) : ENOENT;
}

/* It has no PMU. Its perf_copy_attr knows 29 flags and four formats. */
static int linux_4_18(struct call call, struct demand *demand)
{
    const struct perf_event_attr *attr = call.attr;
    uint64_t flags;

    *demand = (struct demand){0};
    memcpy(&flags,
           (const char *)attr + offsetof(struct perf_event_attr, read_format) + sizeof flags,
           sizeof flags);
    if (is_generic(attr))
        return ENOENT;
    return flags >> 29 || attr->read_format >> 4 ||
                   (attr->inherit && attr->sample_type & PERF_SAMPLE_READ)
               ? EINVAL
               : 0;
}

const struct machine *machine_chosen(void)
{
    static const struct machine machines[] = {
        {"intel-server", intel_server, 8, 0, {PMU_CORE, FIXED_CYCLES, true, false}},
        {"intel-hybrid", intel_hybrid, 8, 6, {0}},
        {"amd-zen4", amd_zen4, 6, 0, {PMU_CORE, 0, true, false}},
        {"arm-dsu", arm_dsu, 6, 0, {0}},
        {"arm-mixed", arm_mixed, 6, 6, {0}},
        {"linux-4.18", linux_4_18, 0, 0, {0}},
    };
    const char *name = getenv("STANDIN_MACHINE");

    for (size_t i = 0; name && i < sizeof machines / sizeof *machines; i++)
        if (strcmp(name, machines[i].name) == 0)
            return &machines[i];
    abort();
}

bool machine_fits(const struct demand *demands, size_t count, uint32_t pmu)
{
    size_t general =
        pmu == PMU_LITTLE ? machine_chosen()->little_general : machine_chosen()->general;
    uint32_t fixed = 0;

    for (const struct demand *d = demands; d < demands + count; d++) {
        if (d->pmu != pmu || (!d->fixed && !d->general))
            continue;
        if (d->fixed && !(fixed & d->fixed))
            fixed |= d->fixed;
        else if (!d->general || !general--)
            return false;
    }
    return true;
}
