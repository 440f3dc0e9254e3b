/* Facts about this machine that bear on a measurement. */
#pragma once

#include "base/cpuset.h"
#include "base/text.h"

enum tristate {
    STATE_UNKNOWN,
    STATE_OFF,
    STATE_ON
};

/* perf_event_paranoid could not be read: the kernel may have no perf events. */
#define PARANOID_UNKNOWN INT32_MIN

/* Strings are NULL and numbers UNKNOWN where the machine does not tell. */
struct host {
    const char *name, *kernel, *cpu;
    const char *version; /* of perfgroup */
    struct cpuset online, isolated;
    int32_t paranoid;
    enum tristate nmi_watchdog, turbo, smt;
    const char *governor;       /* several are joined with commas */
    const char *virtualization; /* the hypervisor, or "none" */
    double load;                /* the load average over a minute */

    /* Found by trying, which is perf/'s business: host_read leaves these unknown. */
    const char *pmu;
    int32_t pmu_counters;
};

void host_read(struct arena *arena, struct host *host);

/* Those that may bear on a measurement, in words. */
struct host_facts {
    struct host_fact {
        const char *name, *value;
    } at[12];
};

struct host_facts host_facts(struct arena *arena, const struct host *host);

/* What differs between two hosts and may bear on a measurement, in words: "kernel", "governor". */
struct strings host_differences(struct arena *arena, const struct host *a, const struct host *b);

/* Hosts, with one description for those that do not differ. Ready for use when zeroed. */
struct host_list {
    struct like_hosts {
        struct host host;
        struct strings names;
    } * at;
    size_t count;
};

void host_list_add(struct arena *arena, struct host_list *list, const struct host *host);

int32_t host_paranoid(void);
bool host_is_zen(void);
