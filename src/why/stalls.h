/* What a victim's cgroups say of a span: how long quotas held it back, and how long it stalled. */
#pragma once

#include "machine/cgroup.h"
#include "waits/victim.h"
#include "why/explanation.h"

/* The readings at the beginning of the span. */
struct stalls {
    struct quotas quotas;
    int64_t *throttled_ns; /* of each */
    const char *folder;    /* of the cgroup whose pressure is read; or NULL */
    struct cgroup_figures figures;
};

struct stalls stalls_begin(struct arena *arena, const struct victim *victim);

/* The CPU time of that cgroup since then; or UNKNOWN. */
int64_t stalls_cpu_ns(const struct stalls *stalls);

/* Gives the explanation its quota, its time throttled and its pressures. */
void stalls_end(struct arena *arena, const struct stalls *stalls, const struct victim *victim,
                struct explanation *explanation);
