/* The PMUs that the kernel describes in sysfs, with their formats and aliases. */
#pragma once

#include "base/cpuset.h"
#include "perf/event.h"
#include "perf/listing.h"

#define PMU_ROOT "/sys/bus/event_source/devices"

struct pmu {
    const char *name, *path;
    uint32_t type;
    bool core;          /* it counts in CPU cores: the one behind `cycles` */
    bool socket_wide;   /* it cannot tell tasks apart */
    struct cpuset cpus; /* core: the CPUs that have it, if it says; socket-wide: one a socket */
};

/* Set `arena` and `root`; the rest is read at first need. */
struct pmus {
    struct arena *arena;
    const char *root;
    struct pmu *at;
    size_t count;
    bool loaded;
};

void pmus_load(struct pmus *pmus);

/* The PMU with this number, or NULL. */
const struct pmu *pmus_by_type(struct pmus *pmus, uint32_t type);

bool pmus_have_core(struct pmus *pmus);

/* Whether there are cores of several kinds, each with a PMU of its own. */
bool pmus_hybrid(struct pmus *pmus);

/* The core PMU that all of `cpus` have, or NULL. */
const struct pmu *pmus_core_of(struct pmus *pmus, struct cpuset cpus);

/* Whether `pattern` names it, as perf matches: "imc" stands for uncore_imc_0, uncore_imc_1... */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

bool pmu_has_alias(const struct pmu *pmu, const char *alias);

/* Applies "term=value,alias,..." to `event`. Without a `pmu`, only the terms that all share. */
bool pmu_apply_terms(struct arena *arena, const struct pmu *pmu, const char *terms,
                     struct event *event, struct error *err);

void pmus_list(struct arena *arena, struct pmus *pmus, struct listing *listing);
