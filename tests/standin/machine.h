/* The machines that the stand-in can pass for: which events each takes, and how many at once. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Numbers of PMUs, as in the trees that machines.bash makes. */
enum {
    PMU_CORE = PERF_TYPE_RAW,
    PMU_LITTLE = 10,
    PMU_IBS = 11,
    PMU_DSU = 12,
    PMU_ARM = 13
};

/* What an event asks of a PMU. */
struct demand {
    uint32_t pmu;   /* 0 for an event that the real kernel serves */
    uint32_t fixed; /* a bit for the fixed counter that can count it, or 0 */
    bool general;   /* a general counter can */
    bool is_slots;
};

struct call {
    const struct perf_event_attr *attr;
    bool of_task;
    int cpu;                     /* -1 for any */
    const struct demand *leader; /* NULL for a leader */
};

struct machine {
    const char *name;
    int (*admit)(struct call call, struct demand *demand); /* 0, or an errno */
    size_t general, little_general;
    struct demand watchdog;
};

/* The one that STANDIN_MACHINE names. */
const struct machine *machine_chosen(void);

/* Whether the PMU counts on this CPU. STANDIN_LITTLE is the one little core. */
bool machine_has_on(uint32_t pmu, int cpu);

/* Whether the counters suffice for all of these at once. */
bool machine_fits(const struct demand *demands, size_t count, uint32_t pmu);
