#include "perf/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define TIMES ((uint64_t)PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define LONGEST_WAIT (2 * SECOND)

/*
 * At a switch between relatives the kernel swaps their events, and with `per_task` their values
 * too. A read that walks the tasks just then counts one twice and misses the other. One inherited
 * event with this sample type stops the swapping. Kernels before 6.12 refuse it.
 */
#define NO_SWAPPING (PERF_SAMPLE_READ | PERF_SAMPLE_TID)

struct group_read {
    uint64_t count, enabled_ns, running_ns;
    uint64_t values[];
};

struct counters {
    struct arena arena;
    const struct layout *layout;
    struct counting counting;
    int *fds;
    int clock; /* an event that always runs, to judge the others by; or -1 */
    struct group_read *buffer;
    struct reading *readings;
    int64_t cpu_ns;
    uint64_t present_ns;
    bool unsteady;
};

static int leader_fd(const struct counters *counters, size_t group)
{
    return counters->fds[counters->layout->groups[group].members[0]];
}

static int open_member(struct perf_event_attr attr, struct perf_target target, int leader,
                       struct counting counting)
{
    attr.inherit = counting.descendants;
    attr.disabled = leader < 0;
    attr.enable_on_exec = leader < 0 && counting.from_exec;
    attr.read_format = TIMES | (leader < 0 ? PERF_FORMAT_GROUP : 0);
    attr.inherit_stat = attr.watermark = counting.per_task;
    attr.wakeup_watermark = counting.per_task;
    return perf_open(&attr, target, leader);
}

static bool open_group(struct counters *counters, size_t index, struct perf_target target,
                       struct error *err)
{
    const struct layout_group *group = &counters->layout->groups[index];

    for (size_t i = 0; i < group->count; i++) {
        const struct layout_entry *entry = &counters->layout->entries[group->members[i]];
        struct perf_event_attr attr = entry->attr;

        attr.pinned = i == 0 && group->pinned;
        attr.exclusive = i == 0 && group->exclusive;

        const int fd =
            open_member(attr, target, i ? leader_fd(counters, index) : -1, counters->counting);
        if (fd < 0) {
            const int cause = errno;

            error_set(err, STATUS_FAILED, "cannot count '%s': %s", entry->event->name,
                      perf_explain(&counters->arena, &attr, target, cause).reason);
            errno = cause;
            return false;
        }
        counters->fds[group->members[i]] = fd;
    }
    return true;
}

/* An evicted group's own times stand still, and in a descendant nothing else shows it. */
static bool open_clock(struct counters *counters, struct perf_target target, struct error *err)
{
    struct perf_event_attr dummy = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1};
    bool pinned = false;

    for (size_t i = 0; i < counters->layout->group_count; i++)
        pinned |= counters->layout->groups[i].pinned;
    if ((!pinned || !counters->counting.descendants) && !counters->counting.per_task)
        return true;
    dummy.sample_type = counters->counting.per_task ? NO_SWAPPING : 0;
    counters->clock = open_member(dummy, target, -1, counters->counting);
    if (counters->clock < 0 && errno == EINVAL && dummy.sample_type) {
        dummy.sample_type = 0;
        counters->unsteady = true;
        counters->clock = open_member(dummy, target, -1, counters->counting);
    }
    return counters->clock >= 0 ||
           FAIL(err, STATUS_FAILED, "cannot time the counters: %s",
                perf_explain(&counters->arena, &dummy, target, errno).reason);
}

static void control(const struct counters *counters, unsigned long request)
{
    /* The clock never runs for longer than a group that it is compared with. */
    if (counters->clock >= 0 && request == PERF_EVENT_IOC_DISABLE)
        ioctl(counters->clock, request, 0);
    for (size_t i = 0; i < counters->layout->group_count; i++)
        ioctl(leader_fd(counters, i), request, 0);
    if (counters->clock >= 0 && request == PERF_EVENT_IOC_ENABLE)
        ioctl(counters->clock, request, 0);
}

struct counters *counters_open(const struct layout *layout, struct perf_target target,
                               struct counting counting, struct error *err)
{
    struct arena arena = {0};
    struct counters *counters = NEW(&arena, struct counters);
    bool ok = true;

    *counters = (struct counters){
        .layout = layout,
        .counting = counting,
        .fds = NEW_ARRAY(&arena, int, layout->count),
        .clock = -1,
        .buffer = arena_alloc(&arena, 1, sizeof(struct group_read) + (layout->count + 1) * 8),
        .readings = NEW_ARRAY(&arena, struct reading, layout->count),
        .cpu_ns = UNKNOWN,
    };
    counters->arena = arena;
    for (size_t i = 0; i < layout->count; i++)
        counters->fds[i] = -1;
    for (size_t i = 0; ok && i < layout->group_count; i++)
        ok = open_group(counters, i, target, err);
    if (!ok || !open_clock(counters, target, err)) {
        counters_close(counters);
        return NULL;
    }
    if (!counting.from_exec)
        control(counters, PERF_EVENT_IOC_ENABLE);
    return counters;
}

struct counters *counters_open_clock(struct perf_target target, struct counting counting,
                                     struct error *err)
{
    static const struct layout no_events;

    return counters_open(&no_events, target, counting, err);
}

void counters_close(struct counters *counters)
{
    if (!counters)
        return;

    struct arena arena = counters->arena;
    for (size_t i = counters->layout->count; i--;)
        fd_close(&counters->fds[i]);
    fd_close(&counters->clock);
    arena_free(&arena);
}

void counters_freeze(struct counters *counters)
{
    control(counters, PERF_EVENT_IOC_DISABLE);
}

/*
 * A read fails with ECHILD while a descendant is part way through gaining or losing its copy of
 * the group. That descendant may be the task that we took the CPU from, so spinning would not do.
 */
static ssize_t read_group(struct counters *counters, int fd, size_t count, enum patience patience)
{
    const size_t size = sizeof(struct group_read) + count * sizeof(uint64_t);
    int64_t deadline = 0;

    for (;;) {
        const ssize_t got = read(fd, counters->buffer, size);

        if (got >= 0 || errno != ECHILD || patience == READ_AT_ONCE)
            return got;
        if (!deadline && patience == READ_LAST)
            counters_freeze(counters);
        if (!deadline)
            deadline = clock_now() + LONGEST_WAIT;
        else if (clock_now() > deadline)
            return -1;
        clock_sleep(20 * MICROSECOND);
    }
}

static enum flaw judge(const struct counters *counters, const struct layout_group *group,
                       ssize_t got, uint64_t clock_ns)
{
    const struct group_read *result = counters->buffer;

    if (got == 0)
        return FLAW_EVICTED;
    if (got < 0 || result->count != group->count)
        return FLAW_UNREADABLE;
    if (group->pinned && result->enabled_ns < clock_ns - clock_ns / 100)
        return FLAW_EVICTED;
    return counters->counting.from_exec && !result->enabled_ns ? FLAW_NOT_STARTED : FLAW_NONE;
}

bool counters_read(struct counters *counters, enum patience patience)
{
    const struct group_read *result = counters->buffer;
    uint64_t clock_ns = 0;

    if (counters->clock >= 0 && read_group(counters, counters->clock, 1, patience) > 0) {
        clock_ns = result->enabled_ns;
        counters->cpu_ns = (int64_t)clock_ns;
        counters->present_ns = result->running_ns;
    }
    for (size_t g = 0; g < counters->layout->group_count; g++) {
        const struct layout_group *group = &counters->layout->groups[g];
        const ssize_t got = read_group(counters, leader_fd(counters, g), group->count, patience);

        if (got < 0 && patience == READ_AT_ONCE)
            return false;

        const enum flaw flaw = judge(counters, group, got, clock_ns);
        for (size_t i = 0; i < group->count; i++)
            counters->readings[group->members[i]] =
                flaw ? (struct reading){.flaw = flaw}
                     : (struct reading){result->values[i], result->enabled_ns, result->running_ns,
                                        FLAW_NONE};
        if (got > 0)
            counters->cpu_ns = MAX(counters->cpu_ns, (int64_t)result->enabled_ns);
    }
    return true;
}

const struct reading *counters_readings(const struct counters *counters)
{
    return counters->readings;
}

int64_t counters_cpu_ns(const struct counters *counters)
{
    return counters->cpu_ns;
}

uint64_t counters_present_ns(const struct counters *counters)
{
    return counters->present_ns;
}

bool counters_are_steady(const struct counters *counters)
{
    return !counters->unsteady;
}

int counters_fd(const struct counters *counters, size_t entry)
{
    return entry < counters->layout->count ? counters->fds[entry] : counters->clock;
}
