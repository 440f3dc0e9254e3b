/*
 * The least that a time series can cost: ticks FILE PID PID. Every 10 ms, until it is killed, it
 * wakes, reads a group of three events on each process, and appends a line as long as perfgroup's.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

static int open_group(const char *pid)
{
    int leader = -1;

    for (uint64_t id = PERF_COUNT_SW_TASK_CLOCK; id <= PERF_COUNT_SW_CONTEXT_SWITCHES; id++) {
        struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                       .size = sizeof attr,
                                       .config = id,
                                       .read_format = PERF_FORMAT_GROUP,
                                       .inherit = 1,
                                       .exclude_kernel = 1};
        const long fd = syscall(SYS_perf_event_open, &attr, strtol(pid, NULL, 10), -1, leader, 0);

        if (fd < 0)
            abort();
        leader = leader < 0 ? (int)fd : leader;
    }
    return leader;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;

    const int out = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    const int groups[] = {open_group(argv[2]), open_group(argv[3])};
    char line[1600];
    uint64_t values[4];

    memset(line, 'x', sizeof line);
    for (int64_t due_ns = clock_now();; due_ns += 10 * MILLISECOND) {
        const struct timespec due = timespec_of(due_ns);

        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        if (read(groups[0], values, sizeof values) < 0 ||
            read(groups[1], values, sizeof values) < 0 || write(out, line, sizeof line) < 0)
            return 1;
    }
}
