#include "perf/census.h"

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
#include "perf/news.h"

enum {
    LARGEST_RING = 64 << 10,
    ALL_RINGS = 1 << 20
};

struct resident {
    struct resident *next;
    pid_t pid;
    char command[COMMAND_BYTES];
    int64_t born_ns;      /* 0 if its birth was missed */
    size_t births, exits; /* of its threads, on the workload's CPUs */
    size_t reports;       /* one comes for each thread, CPU and event */
    uint64_t cpu_ns;
    struct reading readings[];
};

/* A ring for each event is safe from any CPU: reports are written under that event's lock. */
struct census {
    struct arena arena;
    const struct layout *layout;
    struct counters *const *counters; /* for each CPU */
    int poller;
    struct ring *reports; /* for each CPU: the entries, and the clock */
    size_t report_count;
    size_t counted; /* how many of them are open */
    struct news news;
    struct resident *first, *others;
    struct reading *handed; /* the sum of all that were handed over */
    bool dropped;
};

bool census_check_kernel(struct error *err)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .exclude_kernel = 1,
                                         .inherit = 1,
                                         .inherit_stat = 1};
    const struct perf_event_attr uninherited = ring_carrier();
    const struct target target = {0, sched_getcpu()};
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

static struct resident *resident_new(const struct census *census, pid_t pid)
{
    struct resident *resident = memory_checked(
        calloc(1, sizeof *resident + census->layout->count * sizeof(struct reading)));

    resident->pid = pid;
    return resident;
}

static struct resident *resident_of(struct census *census, pid_t pid)
{
    struct resident **link = &census->others;

    if (pid == census->first->pid)
        return census->first;
    while (*link && (*link)->pid != pid)
        link = &(*link)->next;
    if (!*link)
        *link = resident_new(census, pid);
    return *link;
}

static bool watch(const struct census *census, int fd)
{
    return epoll_ctl(census->poller, EPOLL_CTL_ADD, fd,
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

static bool open_reports(struct census *census, size_t cpus)
{
    const size_t entries = census->layout->count + 1;

    for (size_t i = 0; i < cpus * entries; i++) {
        const int fd = counters_fd(census->counters[i / entries], i % entries);
        struct ring *ring = &census->reports[census->report_count++];

        *ring = NO_RING;
        if (fd < 0)
            continue;
        if (!ring_map(ring, fcntl(fd, F_DUPFD_CLOEXEC, 0), false, ring_bytes(cpus * entries)) ||
            !watch(census, fd))
            return false;
        census->counted++;
    }
    return true;
}

static bool open_news(struct census *census, pid_t pid, struct cpuset cpus)
{
    if (!news_open(&census->arena, &census->news, pid, cpus, ring_bytes(cpus.count)))
        return false;
    for (size_t i = 0; i < cpus.count; i++)
        if (!watch(census, census->news.rings[i].fd))
            return false;
    return true;
}

struct census *census_open(const struct layout *layout, struct counters *const *counters, pid_t pid,
                           struct cpuset cpus, struct error *err)
{
    struct arena arena = {0};
    struct census *census = NEW(&arena, struct census);

    *census = (struct census){
        .layout = layout,
        .counters = counters,
        .reports = NEW_ARRAY(&arena, struct ring, cpus.count * (layout->count + 1)),
        .handed = NEW_ARRAY(&arena, struct reading, layout->count),
    };
    census->arena = arena;
    census->first = resident_new(census, pid);
    census->poller = epoll_create1(EPOLL_CLOEXEC);
    if (census->poller >= 0 && open_reports(census, cpus.count) && open_news(census, pid, cpus))
        return census;
    error_set(err, STATUS_FAILED,
              "--per-process: cannot follow its processes: %s. Count fewer events, or raise the "
              "limit on locked memory (ulimit -l)",
              strerror(errno));
    census_close(census);
    return NULL;
}

void census_close(struct census *census)
{
    if (!census)
        return;

    struct arena arena = census->arena;
    fd_close(&census->poller);
    for (size_t i = 0; i < census->report_count; i++)
        ring_close(&census->reports[i]);
    news_close(&census->news);
    for (struct resident *next; census->others; census->others = next) {
        next = census->others->next;
        free(census->others);
    }
    free(census->first);
    arena_free(&arena);
}

int census_fd(const struct census *census)
{
    return census->poller;
}

static void take_reports(struct census *census, size_t ring)
{
    const struct layout *layout = census->layout;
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

    while (ring_take(&census->reports[ring], &record, sizeof record)) {
        if (record.header.type != PERF_RECORD_READ)
            continue;

        struct resident *resident = resident_of(census, (pid_t)record.pid);
        resident->reports++;
        if (is_clock)
            resident->cpu_ns += record.running_ns;
        else
            reading_add(&resident->readings[entry],
                        (struct reading){leads ? record.leaders_value : record.value_or_count, 0,
                                         record.running_ns, FLAW_NONE});
    }
}

static void take_tidings(void *context, const struct tidings *tidings)
{
    struct census *census = context;
    struct resident *resident = resident_of(census, tidings->pid);

    switch (tidings->kind) {
    case TIDINGS_PROCESS:
        memcpy(resident->command, resident_of(census, tidings->parent)->command, COMMAND_BYTES);
        resident->born_ns = tidings->time_ns;
        resident->births++;
        break;
    case TIDINGS_THREAD:
        resident->births++;
        break;
    case TIDINGS_NAME:
        memcpy(resident->command, tidings->command, COMMAND_BYTES);
        break;
    case TIDINGS_EXIT:
        resident->exits++;
        break;
    }
}

/* Whether all its threads are known, ended on the workload's CPUs, and have reported everything. */
static bool is_whole(const struct census *census, const struct resident *resident)
{
    return resident->born_ns > census->news.lost_until_ns && resident->exits == resident->births &&
           resident->reports == resident->births * census->counted;
}

/* At a privileged exec the kernel drops the events, and reports that as an exit. */
static bool was_dropped(const struct resident *resident)
{
    struct process process;

    return process_read(resident->pid, &process) && !process.dying;
}

static void announce(const struct resident *resident, struct census_reader reader)
{
    reader.take(reader.context,
                &(struct census_entry){resident->pid, *resident->command ? resident->command : NULL,
                                       resident->readings});
}

static void hand_over_uncounted(const struct census *census, struct resident *resident,
                                enum flaw flaw, struct census_reader reader)
{
    for (size_t i = 0; i < census->layout->count; i++)
        resident->readings[i] = (struct reading){.flaw = flaw};
    announce(resident, reader);
}

/*
 * Where the kernel swaps the events of relatives instead of switching them, the enabled time of one
 * that is not running may go to the wrong task. The clock's running time is always right.
 */
static void hand_over(struct census *census, struct resident *resident, struct census_reader reader)
{
    if (was_dropped(resident)) {
        census->dropped = true;
        hand_over_uncounted(census, resident, FLAW_DROPPED_AT_EXEC, reader);
        return;
    }
    for (size_t i = 0; i < census->layout->count; i++) {
        resident->readings[i].enabled_ns = resident->cpu_ns;
        reading_add(&census->handed[i], resident->readings[i]);
    }
    announce(resident, reader);
}

void census_collect(struct census *census, struct census_reader reader)
{
    struct epoll_event ready[16];

    while (epoll_wait(census->poller, ready, COUNT_OF(ready), 0) == COUNT_OF(ready))
        continue;
    /* Reports first: whatever a thread did before its report is then sure to be in the news. */
    for (size_t i = 0; i < census->report_count; i++)
        if (census->reports[i].page)
            take_reports(census, i);
    news_collect(&census->news, take_tidings, census);

    for (struct resident **link = &census->others, *resident; (resident = *link);) {
        if (is_whole(census, resident)) {
            hand_over(census, resident, reader);
            *link = resident->next;
            free(resident);
        } else {
            link = &resident->next;
        }
    }
}

/* The sum over all CPUs as it is now. */
static const struct reading *read_again(struct arena *arena, const struct census *census)
{
    struct reading *sum = NEW_ARRAY(arena, struct reading, census->layout->count);

    for (size_t cpu = 0; cpu < census->news.count; cpu++) {
        counters_read(census->counters[cpu], READ_WAITING);
        for (size_t i = 0; i < census->layout->count; i++)
            reading_add(&sum[i], counters_readings(census->counters[cpu])[i]);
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

struct census_doubts census_finish(struct census *census, const struct reading *total,
                                   struct census_reader reader)
{
    SCOPED_ARENA(scratch);

    census_collect(census, reader);

    struct census_doubts doubts = {.strayed = total[0].flaw == FLAW_STRAYED,
                                   .dropped = census->dropped};
    doubts.merged = !doubts.strayed && (census->others || census->news.lost_until_ns);
    for (struct resident *resident = census->others; resident; resident = resident->next)
        if (resident->reports)
            hand_over_uncounted(census, resident, doubts.strayed ? FLAW_STRAYED : FLAW_MERGED,
                                reader);

    const struct reading *now = read_again(&scratch, census);
    for (size_t i = 0; i < census->layout->count; i++) {
        const bool overran = !total[i].flaw && !now[i].flaw && now[i].raw > total[i].raw;
        const struct reading all = {overran ? now[i].raw : total[i].raw, total[i].enabled_ns,
                                    total[i].running_ns, total[i].flaw};

        doubts.overran |= overran;
        census->first->readings[i] = what_is_left(all, census->handed[i]);
    }
    announce(census->first, reader);
    return doubts;
}
