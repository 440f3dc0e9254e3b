#include "sampling/per_switch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <time.h>

#include "base/file.h"
#include "base/map.h"
#include "perf/grouping.h"
#include "sampling/ring.h"

enum {
    RING_BYTES = 256 << 10,
    WAKE_BYTES = 4096
};

struct per_switch {
    struct arena arena;
    const struct layout *layout;
    int poller;
    struct ring *rings;
    size_t ring_count;
    int *fds;
    size_t fd_count;
    struct layout_group group; /* the entries that open */
    size_t first; /* how many of those come before the switches and the clock: a hardware leader */
    struct map latest; /* by thread and CPU: the values at its last switch */
};

/* The group's own times are of no use for one thread, so a clock that is in it gives them. */
struct sample {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time_ns;
    uint32_t cpu, unused;
    uint64_t count, values[];
};

/* The first that is added for a CPU leads the others. */
static int add_member(struct per_switch *s, struct perf_event_attr attr, bool descendants,
                      struct perf_target target, int *leader)
{
    attr.inherit = descendants;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.exclusive = 0;
    attr.disabled = attr.enable_on_exec = *leader < 0;
    attr.pinned = *leader < 0 && s->first; /* a switch is missed while the group is off the PMU */

    const int fd = perf_open(&attr, target, *leader);
    if (fd >= 0)
        APPEND(&s->arena, s->fds, s->fd_count, fd);
    *leader = *leader < 0 ? fd : *leader;
    return fd;
}

static bool open_on(struct per_switch *s, struct perf_target target, bool descendants,
                    struct error *err)
{
    const struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                          .config = PERF_COUNT_SW_TASK_CLOCK};
    const struct layout_entry *entries = s->layout->entries;
    struct perf_event_attr attr = ring_carrier();
    struct ring *ring = &s->rings[s->ring_count++];
    int leader = -1;

    attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
    attr.exclude_kernel = 0;
    attr.sample_period = 1;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_READ;
    attr.read_format = PERF_FORMAT_GROUP;
    attr.watermark = 1;
    attr.wakeup_watermark = WAKE_BYTES;

    bool ok = !s->first ||
              add_member(s, entries[s->group.members[0]].attr, descendants, target, &leader) >= 0;
    const int switches = ok ? add_member(s, attr, descendants, target, &leader) : -1;
    const bool too_old = ok && switches < 0 && errno == EINVAL && descendants;

    ok = ring_map(ring, switches < 0 ? -1 : fcntl(switches, F_DUPFD_CLOEXEC, 0), false,
                  RING_BYTES) &&
         add_member(s, clock, descendants, target, &leader) >= 0;
    for (size_t i = s->first; ok && i < s->group.count; i++)
        ok = add_member(s, entries[s->group.members[i]].attr, descendants, target, &leader) >= 0;
    if (ok && epoll_ctl(s->poller, EPOLL_CTL_ADD, ring->fd,
                        &(struct epoll_event){.events = EPOLLIN | EPOLLET}) == 0)
        return true;
    return FAIL(err, STATUS_FAILED, "--per-switch: %s",
                too_old ? "following threads needs Linux 6.12. Add --no-descendants"
                        : perf_explain(&s->arena, &attr, target, errno).reason);
}

struct per_switch *per_switch_open(const struct layout *layout, pid_t pid, struct cpuset cpus,
                                   bool descendants, struct error *err)
{
    struct arena arena = {0};
    struct per_switch *s = NEW(&arena, struct per_switch);

    *s = (struct per_switch){.layout = layout,
                             .poller = epoll_create1(EPOLL_CLOEXEC),
                             .rings = NEW_ARRAY(&arena, struct ring, cpus.count)};
    s->arena = arena;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->entries[i].opens)
            APPEND(&s->arena, s->group.members, s->group.count, i);
    grouping_choose_leader(layout, &s->group);
    s->first = s->group.count && perf_is_core_event(layout->entries[s->group.members[0]].event);
    for (size_t i = 0; i < cpus.count; i++) {
        if (!open_on(s, THREAD_ON_CPU(pid, cpus.at[i]), descendants, err)) {
            per_switch_close(s);
            return NULL;
        }
    }
    return s;
}

void per_switch_close(struct per_switch *s)
{
    if (!s)
        return;

    struct arena arena = s->arena;
    fd_close(&s->poller);
    for (size_t i = 0; i < s->fd_count; i++)
        fd_close(&s->fds[i]);
    for (size_t i = 0; i < s->ring_count; i++)
        ring_close(&s->rings[i]);
    arena_free(&arena);
}

int per_switch_fd(const struct per_switch *s)
{
    return s->poller;
}

static void take_difference(struct per_switch *s, const struct sample *now, size_t bytes,
                            struct reading *readings)
{
    void **latest = map_pointer(&s->arena, &s->latest, NUMBER_KEY(now->tid, now->cpu));
    struct sample *before = *latest ? *latest : (*latest = arena_alloc(&s->arena, 1, bytes));

    const size_t switches = s->first;
    const size_t clock = s->first + 1;

    if (now->values[switches] <= before->values[switches]) /* a new thread with an old ID */
        memset(before, 0, bytes);

    const uint64_t clock_ns = now->values[clock] - before->values[clock];
    for (size_t i = 0; i < s->layout->count; i++)
        readings[i] = (struct reading){.flaw = FLAW_WHOLE_WORKLOAD};
    for (size_t i = 0; i < s->group.count; i++) {
        const size_t v = i < s->first ? i : i + 2;

        readings[s->group.members[i]] =
            (struct reading){now->values[v] - before->values[v], clock_ns, clock_ns, FLAW_NONE};
    }
    memcpy(before, now, bytes);
}

bool per_switch_collect(struct per_switch *s,
                        void (*take)(void *context, const struct switch_counts *counts),
                        void *context)
{
    SCOPED_ARENA(scratch);
    const size_t bytes = sizeof(struct sample) + (s->group.count + 2) * sizeof(uint64_t);
    struct sample *sample = arena_alloc(&scratch, 1, bytes);
    struct reading *readings = NEW_ARRAY(&scratch, struct reading, s->layout->count);
    struct epoll_event ready[16];
    bool whole = true;

    while (epoll_wait(s->poller, ready, COUNT_OF(ready), 0) == COUNT_OF(ready))
        continue;
    for (struct ring *ring = s->rings; ring < s->rings + s->ring_count; ring++) {
        for (size_t taken = 0; taken < ring->size && ring_take(ring, sample, bytes);
             taken += sample->header.size) {
            whole &= !ring_was_full(ring, bytes);
            if (sample->header.type != PERF_RECORD_SAMPLE)
                continue;
            take_difference(s, sample, bytes, readings);
            take(context, &(struct switch_counts){(pid_t)sample->pid, (pid_t)sample->tid,
                                                  sample->cpu, (int64_t)sample->time_ns, readings});
        }
    }
    return whole;
}
