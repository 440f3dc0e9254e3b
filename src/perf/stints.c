#include "perf/stints.h"

#include <errno.h>
#include <sys/epoll.h>

#include "base/file.h"
#include "base/pairs.h"
#include "perf/ring.h"

enum {
    PAGES = 64,
    WAKE_BYTES = 4096
};

struct stints {
    struct arena arena;
    const struct layout *layout;
    int poller;
    struct ring *rings;
    size_t ring_count;
    int *fds;
    size_t fd_count;
    struct pairs latest; /* by thread and CPU: the values at its last switch */
};

/* The group's own times are of no use for one thread, so a clock that is in it gives them. */
struct sample {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time_ns;
    uint32_t cpu, unused;
    uint64_t count, switches, clock_ns, values[];
};

static bool add_member(struct stints *s, struct perf_event_attr attr,
                       const struct perf_event_attr *leader, struct target target, int leader_fd)
{
    attr.inherit = leader->inherit;
    attr.use_clockid = 1;
    attr.clockid = leader->clockid;
    attr.pinned = attr.exclusive = 0;
    APPEND(&s->arena, s->fds, s->fd_count, perf_open(&attr, target, leader_fd));
    return s->fds[s->fd_count - 1] >= 0;
}

static bool open_on(struct stints *s, struct target target, bool descendants, struct error *err)
{
    const struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                          .config = PERF_COUNT_SW_TASK_CLOCK};
    struct perf_event_attr attr = ring_carrier();

    attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
    attr.exclude_kernel = 0;
    attr.sample_period = 1;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_READ;
    attr.read_format = PERF_FORMAT_GROUP;
    attr.inherit = descendants;
    attr.disabled = attr.enable_on_exec = attr.watermark = 1;
    attr.wakeup_watermark = WAKE_BYTES;

    struct ring *ring = &s->rings[s->ring_count++];
    bool ok =
        ring_open(ring, &attr, target, PAGES) && add_member(s, clock, &attr, target, ring->fd);
    for (size_t i = 0; ok && i < s->layout->count; i++)
        ok = !s->layout->entries[i].opens ||
             add_member(s, s->layout->entries[i].attr, &attr, target, ring->fd);
    if (ok && epoll_ctl(s->poller, EPOLL_CTL_ADD, ring->fd,
                        &(struct epoll_event){.events = EPOLLIN | EPOLLET}) == 0)
        return true;
    return FAIL(err, STATUS_FAILED, "--per-switch: %s",
                errno == EINVAL && ring->fd < 0 && descendants
                    ? "following threads needs Linux 6.12. Add --no-descendants"
                    : perf_explain(&s->arena, &attr, target, errno).reason);
}

struct stints *stints_open(const struct layout *layout, pid_t pid, struct cpuset cpus,
                           bool descendants, struct error *err)
{
    struct arena arena = {0};
    struct stints *s = NEW(&arena, struct stints);

    *s = (struct stints){.layout = layout,
                         .poller = epoll_create1(EPOLL_CLOEXEC),
                         .rings = NEW_ARRAY(&arena, struct ring, cpus.count)};
    s->arena = arena;
    for (size_t i = 0; i < cpus.count; i++) {
        if (!open_on(s, (struct target){pid, (int)cpus.at[i]}, descendants, err)) {
            stints_close(s);
            return NULL;
        }
    }
    return s;
}

void stints_close(struct stints *s)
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

int stints_fd(const struct stints *s)
{
    return s->poller;
}

static void take_difference(struct stints *s, const struct sample *now, size_t bytes,
                            struct reading *readings)
{
    void **latest = pairs_thing(&s->arena, &s->latest, now->tid, now->cpu);
    struct sample *before = *latest ? *latest : (*latest = arena_alloc(&s->arena, 1, bytes));

    if (now->switches <= before->switches) /* a new thread with an old ID */
        memset(before, 0, bytes);
    for (size_t i = 0, v = 0; i < s->layout->count; v += s->layout->entries[i++].opens)
        readings[i] = s->layout->entries[i].opens
                          ? (struct reading){now->values[v] - before->values[v],
                                             now->clock_ns - before->clock_ns,
                                             now->clock_ns - before->clock_ns, FLAW_NONE}
                          : (struct reading){.flaw = FLAW_WHOLE_WORKLOAD};
    memcpy(before, now, bytes);
}

bool stints_collect(struct stints *s, void (*take)(void *context, const struct stint *stint),
                    void *context)
{
    SCOPED_ARENA(scratch);
    const size_t bytes = sizeof(struct sample) + s->layout->count * sizeof(uint64_t);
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
            take(context, &(struct stint){(pid_t)sample->pid, (pid_t)sample->tid, sample->cpu,
                                          (int64_t)sample->time_ns, readings});
        }
    }
    return whole;
}
