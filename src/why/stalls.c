#include "why/stalls.h"

#include <math.h>

struct stalls stalls_begin(struct arena *arena, const struct victim *victim)
{
    struct stalls stalls = {quotas_over(arena, victim->processes), .folder = victim->cgroup};

    stalls.throttled_ns = NEW_ARRAY(arena, int64_t, stalls.quotas.count);
    for (size_t i = 0; i < stalls.quotas.count; i++)
        stalls.throttled_ns[i] = quota_throttled_ns(stalls.quotas.at[i]);
    if (!stalls.folder && victim->processes.count)
        stalls.folder = cgroup_folder_of(arena, victim->processes.at[0]);
    if (stalls.folder &&
        (cgroup_is_root(stalls.folder) || !cgroup_read(stalls.folder, &stalls.figures)))
        stalls.folder = NULL;
    return stalls;
}

static int64_t gain(const struct stalls *stalls, const struct cgroup_figures *now,
                    enum cgroup_figure figure)
{
    const double ns = now->at[figure] - stalls->figures.at[figure];

    return isnan(ns) ? UNKNOWN : (int64_t)ns;
}

int64_t stalls_cpu_ns(const struct stalls *stalls)
{
    struct cgroup_figures now;

    return stalls->folder && cgroup_read(stalls->folder, &now) ? gain(stalls, &now, CGROUP_CPU_TIME)
                                                               : UNKNOWN;
}

static void read_pressure(const struct stalls *stalls, const struct victim *victim,
                          struct explanation *explanation)
{
    SCOPED_ARENA(scratch);
    struct cgroup_figures now;

    explanation->io_pressure_ns = explanation->memory_pressure_ns = UNKNOWN;
    if (!stalls->folder || !cgroup_read(stalls->folder, &now))
        return;
    explanation->io_pressure_ns = gain(stalls, &now, CGROUP_IO_PRESSURE);
    explanation->memory_pressure_ns = gain(stalls, &now, CGROUP_MEMORY_PRESSURE);
    explanation->owns_pressure =
        victim->cgroup ||
        cgroup_processes(&scratch, stalls->folder).count <= victim->processes.count;
}

void stalls_end(struct arena *arena, const struct stalls *stalls, const struct victim *victim,
                struct explanation *explanation)
{
    int64_t most_ns = 0;

    for (size_t i = 0; i < stalls->quotas.count; i++) {
        const struct quota quota = stalls->quotas.at[i];
        const int64_t ns = quota_throttled_ns(quota) - stalls->throttled_ns[i];

        if (ns > 0)
            explanation->throttled_ns += ns;
        if (ns > most_ns) {
            most_ns = ns;
            explanation->quota = (struct quota){arena_strdup(arena, quota.path),
                                                arena_strdup(arena, quota.folder), quota.is_v1};
        }
    }
    read_pressure(stalls, victim, explanation);
}
