#include "sampling/per_process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/process.h"
#include "sampling/task_events.h"

enum {
    LARGEST_RING = 64 << 10,
    ALL_RINGS = 1 << 20
};

struct tracked {
    struct tracked *next;
    pid_t pid;
    char command[COMMAND_BYTES];
    int64_t born_ns;      /* 0 if its birth was missed */
    size_t births, exits; /* of its threads, on the workload's CPUs */
    size_t reports;       /* one comes for each thread, CPU and event */
    uint64_t cpu_ns;
    struct reading readings[];
};

/* A ring for each event is safe from any CPU: reports are written under that event's lock. */
struct per_process {
    struct arena arena;
    const struct layout *layout;
    struct counters *const *counters; /* for each CPU */
    int poller;
    struct ring *reports; /* for each CPU: the entries, and the clock */
    size_t report_count;
    size_t counted; /* how many of them are open */
    struct task_events task_events;
    struct tracked *first, *others;
    struct reading *handed; /* the sum of all that were handed over */
    bool dropped;
};

bool per_process_check_kernel(struct error *err)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .exclude_kernel = 1,
                                         .inherit = 1,
                                         .inherit_stat = 1};
    const struct perf_event_attr uninherited = ring_carrier();
    const struct perf_target target = THREAD_ON_CPU(0, sched_getcpu());
    SCOPED_ARENA(scratch);
    struct ring ring;

    /* With an event that the child lacks, the kernel cannot swap ours for the child's. */
    SCOPED_FD own = perf_open(&uninherited, target, -1);
    if (own < 0 || !ring_open(&ring, &attr, target, 1))
        return FAIL(err, STATUS_FAILED, "--per-process: %s",
                    perf_explain(&scratch, &attr, target, errno).reason);

    const pid_t pid = fork();
    if (pid == 0)
        _exit(0);

    const bool reports = pid < 0 || waitpid(pid, NULL, 0) < 0 || ring_head(&ring) > 0;
    ring_close(&ring);
    return reports ||
           FAIL(err, STATUS_FAILED,
                "--per-process: this kernel loses the counts of exiting processes, as most from "
                "5.13 to 6.18 do. Use a later one, or make each process a workload of --queue");
}

static struct tracked *tracked_new(const struct per_process *per_process, pid_t pid)
{
    struct tracked *tracked = memory_checked(
        calloc(1, sizeof *tracked + per_process->layout->count * sizeof(struct reading)));

    tracked->pid = pid;
    return tracked;
}

static struct tracked *tracked_of(struct per_process *per_process, pid_t pid)
{
    struct tracked **link = &per_process->others;

    if (pid == per_process->first->pid)
        return per_process->first;
    while (*link && (*link)->pid != pid)
        link = &(*link)->next;
    if (!*link)
        *link = tracked_new(per_process, pid);
    return *link;
}

static bool watch(const struct per_process *per_process, int fd)
{
    return epoll_ctl(per_process->poller, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN | EPOLLET}) == 0;
}

/* All rings together stay within what an ordinary user may lock. */
static size_t ring_bytes(size_t rings)
{
    size_t bytes = LARGEST_RING;

    while (bytes > 1 && bytes * rings > ALL_RINGS)
        bytes /= 2;
    return bytes;
}

static bool open_reports(struct per_process *per_process, size_t cpus)
{
    const size_t entries = per_process->layout->count + 1;

    for (size_t i = 0; i < cpus * entries; i++) {
        const int fd = counters_fd(per_process->counters[i / entries], i % entries);
        struct ring *ring = &per_process->reports[per_process->report_count++];

        *ring = NO_RING;
        if (fd < 0)
            continue;
        if (!ring_map(ring, fcntl(fd, F_DUPFD_CLOEXEC, 0), false, ring_bytes(cpus * entries)) ||
            !watch(per_process, fd))
            return false;
        per_process->counted++;
    }
    return true;
}

static bool open_task_events(struct per_process *per_process, pid_t pid, struct cpuset cpus)
{
    if (!task_events_open(&per_process->arena, &per_process->task_events, pid, cpus,
                          ring_bytes(cpus.count)))
        return false;
    for (size_t i = 0; i < cpus.count; i++)
        if (!watch(per_process, per_process->task_events.rings[i].fd))
            return false;
    return true;
}

struct per_process *per_process_open(const struct layout *layout, struct counters *const *counters,
                                     pid_t pid, struct cpuset cpus, struct error *err)
{
    struct arena arena = {0};
    struct per_process *per_process = NEW(&arena, struct per_process);

    *per_process = (struct per_process){
        .layout = layout,
        .counters = counters,
        .reports = NEW_ARRAY(&arena, struct ring, cpus.count * (layout->count + 1)),
        .handed = NEW_ARRAY(&arena, struct reading, layout->count),
    };
    per_process->arena = arena;
    per_process->first = tracked_new(per_process, pid);
    per_process->poller = epoll_create1(EPOLL_CLOEXEC);
    if (per_process->poller >= 0 && open_reports(per_process, cpus.count) &&
        open_task_events(per_process, pid, cpus))
        return per_process;
    error_set(err, STATUS_FAILED,
              "--per-process: cannot follow its processes: %s. Count fewer events, or raise the "
              "limit on locked memory (ulimit -l)",
              strerror(errno));
    per_process_close(per_process);
    return NULL;
}

void per_process_close(struct per_process *per_process)
{
    if (!per_process)
        return;

    struct arena arena = per_process->arena;
    fd_close(&per_process->poller);
    for (size_t i = 0; i < per_process->report_count; i++)
        ring_close(&per_process->reports[i]);
    task_events_close(&per_process->task_events);
    for (struct tracked *next; per_process->others; per_process->others = next) {
        next = per_process->others->next;
        free(per_process->others);
    }
    free(per_process->first);
    arena_free(&arena);
}

int per_process_fd(const struct per_process *per_process)
{
    return per_process->poller;
}

static void take_reports(struct per_process *per_process, size_t ring)
{
    const struct layout *layout = per_process->layout;
    const size_t entry = ring % (layout->count + 1);
    const bool is_clock = entry == layout->count;
    const bool leads =
        is_clock || layout->groups[layout->entries[entry].blank.group].members[0] == entry;
    /* A leader reports its group: the number of values, both times, and its own value first. */
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t value_or_count, enabled_ns, running_ns, leaders_value;
    } record = {0};

    while (ring_take(&per_process->reports[ring], &record, sizeof record)) {
        if (record.header.type != PERF_RECORD_READ)
            continue;

        struct tracked *tracked = tracked_of(per_process, (pid_t)record.pid);
        tracked->reports++;
        if (is_clock)
            tracked->cpu_ns += record.running_ns;
        else
            reading_add(&tracked->readings[entry],
                        (struct reading){leads ? record.leaders_value : record.value_or_count, 0,
                                         record.running_ns, FLAW_NONE});
    }
}

static void take_tidings(void *context, const struct tidings *tidings)
{
    struct per_process *per_process = context;
    struct tracked *tracked = tracked_of(per_process, tidings->pid);

    switch (tidings->kind) {
    case TIDINGS_PROCESS:
        memcpy(tracked->command, tracked_of(per_process, tidings->parent)->command, COMMAND_BYTES);
        tracked->born_ns = tidings->time_ns;
        tracked->births++;
        break;
    case TIDINGS_THREAD:
        tracked->births++;
        break;
    case TIDINGS_NAME:
        memcpy(tracked->command, tidings->command, COMMAND_BYTES);
        break;
    case TIDINGS_EXIT:
        tracked->exits++;
        break;
    }
}

/* Whether all its threads are known, ended on the workload's CPUs, and have reported everything. */
static bool is_whole(const struct per_process *per_process, const struct tracked *tracked)
{
    return tracked->born_ns > per_process->task_events.lost_until_ns &&
           tracked->exits == tracked->births &&
           tracked->reports == tracked->births * per_process->counted;
}

/* At a privileged exec the kernel drops the events, and reports that as an exit. */
static bool was_dropped(const struct tracked *tracked)
{
    struct process process;

    return process_read(tracked->pid, &process) && !process.dying;
}

static void announce(const struct tracked *tracked, struct per_process_reader reader)
{
    reader.take(reader.context,
                &(struct process_counts){tracked->pid, *tracked->command ? tracked->command : NULL,
                                         tracked->readings});
}

static void hand_over_uncounted(const struct per_process *per_process, struct tracked *tracked,
                                enum flaw flaw, struct per_process_reader reader)
{
    for (size_t i = 0; i < per_process->layout->count; i++)
        tracked->readings[i] = (struct reading){.flaw = flaw};
    announce(tracked, reader);
}

/*
 * Where the kernel swaps the events of relatives instead of switching them, the enabled time of one
 * that is not running may go to the wrong task. The clock's running time is always right.
 */
static void hand_over(struct per_process *per_process, struct tracked *tracked,
                      struct per_process_reader reader)
{
    if (was_dropped(tracked)) {
        per_process->dropped = true;
        hand_over_uncounted(per_process, tracked, FLAW_DROPPED_AT_EXEC, reader);
        return;
    }
    for (size_t i = 0; i < per_process->layout->count; i++) {
        tracked->readings[i].enabled_ns = tracked->cpu_ns;
        reading_add(&per_process->handed[i], tracked->readings[i]);
    }
    announce(tracked, reader);
}

void per_process_collect(struct per_process *per_process, struct per_process_reader reader)
{
    struct epoll_event ready[16];

    while (epoll_wait(per_process->poller, ready, COUNT_OF(ready), 0) == COUNT_OF(ready))
        continue;
    /*
     * Reports first: whatever a thread did before its report is then sure to be among the events.
     */
    for (size_t i = 0; i < per_process->report_count; i++)
        if (per_process->reports[i].page)
            take_reports(per_process, i);
    task_events_collect(&per_process->task_events, take_tidings, per_process);

    for (struct tracked **link = &per_process->others, *tracked; (tracked = *link);) {
        if (is_whole(per_process, tracked)) {
            hand_over(per_process, tracked, reader);
            *link = tracked->next;
            free(tracked);
        } else {
            link = &tracked->next;
        }
    }
}

/* The sum over all CPUs as it is now. */
static const struct reading *read_again(struct arena *arena, const struct per_process *per_process)
{
    struct reading *sum = NEW_ARRAY(arena, struct reading, per_process->layout->count);

    for (size_t cpu = 0; cpu < per_process->task_events.count; cpu++) {
        counters_read(per_process->counters[cpu], READ_WAITING);
        for (size_t i = 0; i < per_process->layout->count; i++)
            reading_add(&sum[i], counters_readings(per_process->counters[cpu])[i]);
    }
    return sum;
}

static struct reading what_is_left(struct reading total, struct reading handed)
{
    struct reading rest = reading_since(total, handed);

    if (!total.flaw && handed.raw > total.raw)
        return (struct reading){.flaw = FLAW_UNREADABLE};
    if (handed.running_ns > total.running_ns)
        rest.running_ns = 0;
    if (total.running_ns >= total.enabled_ns || handed.enabled_ns > total.enabled_ns)
        rest.enabled_ns = rest.running_ns;
    return rest;
}

struct per_process_doubts per_process_finish(struct per_process *per_process,
                                             const struct reading *total,
                                             struct per_process_reader reader)
{
    SCOPED_ARENA(scratch);

    per_process_collect(per_process, reader);

    struct per_process_doubts doubts = {.strayed = total[0].flaw == FLAW_STRAYED,
                                        .dropped = per_process->dropped};
    doubts.merged =
        !doubts.strayed && (per_process->others || per_process->task_events.lost_until_ns);
    for (struct tracked *tracked = per_process->others; tracked; tracked = tracked->next)
        if (tracked->reports)
            hand_over_uncounted(per_process, tracked, doubts.strayed ? FLAW_STRAYED : FLAW_MERGED,
                                reader);

    const struct reading *now = read_again(&scratch, per_process);
    for (size_t i = 0; i < per_process->layout->count; i++) {
        const bool overran = !total[i].flaw && !now[i].flaw && now[i].raw > total[i].raw;
        const struct reading all = {overran ? now[i].raw : total[i].raw, total[i].enabled_ns,
                                    total[i].running_ns, total[i].flaw};

        doubts.overran |= overran;
        per_process->first->readings[i] = what_is_left(all, per_process->handed[i]);
    }
    announce(per_process->first, reader);
    return doubts;
}
