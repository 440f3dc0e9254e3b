#include "machine/cputime.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IOWAIT,
    IRQ,
    SOFTIRQ,
    STEAL,
    FIELDS
};

struct cpu_times cpu_times_read(struct arena *arena)
{
    SCOPED_ARENA(scratch);
    struct cpu_times times = {.at_ns = clock_now()};
    const int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    char *next = file_text(&scratch, "/proc/stat");

    while (next && (next = strstr(next, "\ncpu")) && isdigit((unsigned char)next[4])) {
        const uint32_t cpu = (uint32_t)strtoul(next + 4, &next, 10);
        int64_t ns[FIELDS];

        for (size_t i = 0; i < FIELDS; i++)
            ns[i] = strtoll(next, &next, 10) * tick_ns;
        APPEND(arena, times.at, times.count,
               {cpu, ns[IDLE] + ns[IOWAIT], ns[USER] + ns[NICE], ns[STEAL]});
    }
    return times;
}

bool cpu_times_sum(const struct cpu_times *times, struct cpuset cpus, struct cpu_time *sum)
{
    size_t found = 0;

    *sum = (struct cpu_time){0};
    for (size_t i = 0; i < times->count; i++) {
        if (!cpuset_has(cpus, times->at[i].cpu))
            continue;
        sum->idle_ns += times->at[i].idle_ns;
        sum->user_ns += times->at[i].user_ns;
        sum->stolen_ns += times->at[i].stolen_ns;
        found++;
    }
    return found == cpus.count;
}
