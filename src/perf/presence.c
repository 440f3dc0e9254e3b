#include "perf/presence.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "perf/open.h"

/* An event that is bound to a CPU has running time only while its task is there. */
void presence_open(struct presence *presence, pid_t pid, struct cpuset cpus, bool descendants)
{
    const struct perf_event_attr clock = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = descendants,
        .exclude_kernel = 1,
        .enable_on_exec = 1,
    };

    if (cpus.count <= PRESENCE_MOST_CPUS) {
        for (size_t i = 0; i < cpus.count; i++) {
            const int fd = perf_open(&clock, THREAD_ON_CPU(pid, cpus.at[i]), -1);

            if (fd < 0) {
                presence_close(presence);
                return;
            }
            presence->fds[presence->count++] = fd;
        }
    }
}

void presence_close(struct presence *presence)
{
    while (presence->count)
        fd_close(&presence->fds[--presence->count]);
}

int64_t presence_ns(const struct presence *presence)
{
    int64_t sum = presence->count ? 0 : UNKNOWN;

    for (size_t i = 0; i < presence->count; i++) {
        uint64_t value_and_running[2];

        if (read(presence->fds[i], value_and_running, sizeof value_and_running) <= 0)
            return UNKNOWN;
        sum += (int64_t)value_and_running[1];
    }
    return sum;
}
