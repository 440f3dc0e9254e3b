#include "why/explanation.h"

/* Lost time matters from this share of the victim's CPU time on, and of the wall time. */
#define LEAST_OF_CPU_TIME 0.05
#define LEAST_OF_WALL_TIME 0.002

bool lost_time_matters(int64_t lost_ns, int64_t cpu_ns, int64_t wall_ns)
{
    return (double)lost_ns >= LEAST_OF_CPU_TIME * (double)cpu_ns &&
           (double)lost_ns >= LEAST_OF_WALL_TIME * (double)wall_ns;
}

/* A server that wakes often spends a good part of its time on that, and nobody is to blame. */
bool explanation_hardly_waited(const struct explanation *explanation, int64_t wall_ns)
{
    int64_t wait_ns = explanation->cpu_wait_ns;

    for (size_t i = 0; i < explanation->cause_count; i++)
        if (explanation->causes[i].kind == CAUSE_IDLE &&
            explanation->causes[i].wait_ns < explanation->cpu_ns)
            wait_ns -= explanation->causes[i].wait_ns;
    return !lost_time_matters(wait_ns, explanation->cpu_ns, wall_ns);
}

static struct measure pressure(const char *name, int64_t ns)
{
    struct measure measure = measure_of_known(name, "ns", ns);

    if (ns == UNKNOWN)
        measure.reason = "it is in no cgroup that has pressure accounting";
    return measure;
}

struct measures explanation_measures(struct arena *arena, const struct explanation *explanation)
{
    const struct measure all[] = {
        measure_of_known("throttled", "ns", explanation->throttled_ns),
        measure_of_known("stolen", "ns", explanation->stolen_ns),
        measure_of_known("blocked", "ns", explanation->blocked_ns),
        pressure("io_pressure", explanation->io_pressure_ns),
        pressure("memory_pressure", explanation->memory_pressure_ns),
    };

    return (struct measures){arena_copy(arena, all, COUNT_OF(all), sizeof *all), COUNT_OF(all)};
}
