/* A count that escapes the freeze. The kernel's race is too rare to wait for, so this undoes it. */
#include "unit.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/affinity.h"
#include "perf/event_list.h"
#include "perf/pmu.h"
#include "perf/probe.h"
#include "sampling/per_process.h"

static void note_entry(void *context, const struct process_counts *entry)
{
    *(uint64_t *)context = entry->readings[0].raw;
}

/* A child that is stopped, and makes some page faults once it goes on. */
static pid_t start_child(void)
{
    static volatile char fresh[1 << 20];
    const pid_t pid = fork();

    if (pid == 0) {
        raise(SIGSTOP);
        for (size_t i = 0; i < sizeof fresh; i += 4096)
            fresh[i] = 1;
        _exit(0);
    }
    assert_int_equal(waitpid(pid, NULL, WUNTRACED), pid);
    return pid;
}

/* Freezes a child's counters before it works, and gives the page faults of its entry. */
static struct per_process_doubts take_per_process(bool escapes, uint64_t *faults)
{
    SCOPED_ARENA(arena);
    struct pmus pmus = {.arena = &arena, .root = "/sys/bus/event_source/devices"};
    struct layout_request request = {.cpus = cpuset_of(&arena, (uint32_t)sched_getcpu())};
    struct layout layout;
    struct error err;

    assert_true(events_parse(&arena, &pmus, "page-faults:u", &request.events, &err));
    if (!layout_probe(&arena, &pmus, &request, &layout, &err) || !layout.group_count) {
        print_message("# this user cannot count page faults\n");
        skip();
    }
    affinity_set(request.cpus);

    const pid_t pid = start_child();
    struct counters *counters =
        counters_open(&layout, THREAD_ON_CPU(pid, request.cpus.at[0]),
                      (struct counting){.descendants = true, .per_task = true}, &err);
    assert_non_null(counters);

    struct per_process *per_process = per_process_open(&layout, &counters, pid, request.cpus, &err);
    assert_non_null(per_process);
    counters_freeze(counters);
    counters_read(counters, READ_LAST);

    const struct reading total = counters_readings(counters)[0];
    if (escapes)
        ioctl(counters_fd(counters, 0), PERF_EVENT_IOC_ENABLE, 0);
    kill(pid, SIGCONT);
    assert_int_equal(waitpid(pid, NULL, 0), pid);

    const struct per_process_doubts doubts =
        per_process_finish(per_process, &total, (struct per_process_reader){faults, note_entry});
    per_process_close(per_process);
    counters_close(counters);
    layout_close(&layout);
    return doubts;
}

TEST(work_after_the_freeze_is_left_out)
{
    uint64_t faults = 1;

    assert_false(take_per_process(false, &faults).overran);
    assert_int_equal(faults, 0);
}

TEST(work_that_escapes_the_freeze_is_noticed)
{
    uint64_t faults = 0;

    assert_true(take_per_process(true, &faults).overran);
    assert_true(faults > 0);
}

RUN_TESTS(CASE(work_after_the_freeze_is_left_out), CASE(work_that_escapes_the_freeze_is_noticed))
