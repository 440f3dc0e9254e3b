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
#include "perf/ring.h"

enum {
    MOST_PAGES = 16,
    PAGE_ALLOWANCE = 256,
    COMMAND_BYTES = 16
};

struct resident {
    struct resident *next;
    pid_t pid;
    char command[COMMAND_BYTES];
    size_t threads; /* that it ever had; 0 if its birth was missed */
    size_t reports; /* one comes for each thread, CPU and event */
    uint64_t cpu_ns;
    struct reading readings[];
};

/* A fork, or a change of name. */
struct news {
    int64_t time_ns;
    pid_t pid;
    pid_t parent; /* 0 for a name */
    char command[COMMAND_BYTES];
};

/*
 * Writers on several CPUs may not share a ring. Reports on one event are written under that event's
 * lock, so a ring for each event is safe; news needs one for each CPU.
 */
struct census {
    struct arena arena;
    const struct layout *layout;
    struct counters *const *counters; /* for each CPU */
    int poller;
    struct ring *reports; /* for each CPU: the entries, and the clock */
    size_t report_count;
    size_t counted; /* how many of them are open */
    struct ring *news;
    size_t news_count;
    struct news *unread;
    size_t unread_count;
    struct resident *first, *others;
    struct reading *handed; /* the sum of all that were handed over */
    bool lost;
};

bool census_check_kernel(struct error *err)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .exclude_kernel = 1,
                                         .inherit = 1,
                                         .inherit_stat = 1};
    const struct target target = {0, sched_getcpu()};
    SCOPED_ARENA(scratch);
    struct ring ring;

    if (!ring_open(&ring, &attr, target, 1))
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
static size_t pages_for(size_t rings)
{
    size_t pages = MOST_PAGES;

    while (pages > 1 && pages * rings > PAGE_ALLOWANCE)
        pages /= 2;
    return pages;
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
        if (!ring_map(ring, fcntl(fd, F_DUPFD_CLOEXEC, 0), false, pages_for(cpus * entries)) ||
            !watch(census, fd))
            return false;
        census->counted++;
    }
    return true;
}

static bool open_news(struct census *census, pid_t pid, struct cpuset cpus)
{
    struct perf_event_attr attr = ring_carrier();

    attr.inherit = attr.task = attr.comm = 1;
    for (size_t i = 0; i < cpus.count; i++) {
        struct ring *ring = &census->news[census->news_count++];

        if (!ring_open(ring, &attr, (struct target){pid, (int)cpus.at[i]}, pages_for(cpus.count)) ||
            !watch(census, ring->fd))
            return false;
    }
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
        .news = NEW_ARRAY(&arena, struct ring, cpus.count),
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
    for (size_t i = 0; i < census->news_count; i++)
        ring_close(&census->news[i]);
    for (struct resident *next; census->others; census->others = next) {
        next = census->others->next;
        free(census->others);
    }
    free(census->first);
    free(census->unread);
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
        census->lost |= record.header.type == PERF_RECORD_LOST;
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

static void take_news(struct census *census, struct ring *ring)
{
    union {
        struct {
            struct perf_event_header header;
            uint32_t pid, parent_or_tid;
            char command[COMMAND_BYTES];
        };
        char bytes[64];
    } record;

    while (ring_take(ring, &record, sizeof record)) {
        const bool forked = record.header.type == PERF_RECORD_FORK;
        struct news news = {.pid = (pid_t)record.pid};

        census->lost |= record.header.type == PERF_RECORD_LOST;
        if (!forked &&
            (record.header.type != PERF_RECORD_COMM || record.pid != record.parent_or_tid))
            continue;
        memcpy(&news.time_ns, record.bytes + record.header.size - sizeof news.time_ns,
               sizeof news.time_ns);
        if (forked)
            news.parent = (pid_t)record.parent_or_tid;
        else
            memccpy(news.command, record.command, '\0', COMMAND_BYTES - 1);
        census->unread =
            memory_checked(reallocarray(census->unread, census->unread_count + 1, sizeof news));
        census->unread[census->unread_count++] = news;
    }
}

static int older_first(const void *a, const void *b)
{
    const int64_t left = ((const struct news *)a)->time_ns;
    const int64_t right = ((const struct news *)b)->time_ns;

    return (left > right) - (left < right);
}

/* News from after `cutoff_ns` waits: what led to it may be in a ring that was already passed. */
static void read_news(struct census *census, int64_t cutoff_ns)
{
    size_t done = 0;

    if (!census->unread_count)
        return;
    qsort(census->unread, census->unread_count, sizeof *census->unread, older_first);
    for (; done < census->unread_count && census->unread[done].time_ns <= cutoff_ns; done++) {
        const struct news *news = &census->unread[done];
        struct resident *resident = resident_of(census, news->pid);

        resident->threads += news->parent != 0;
        if (news->parent != news->pid)
            memcpy(resident->command,
                   news->parent ? resident_of(census, news->parent)->command : news->command,
                   COMMAND_BYTES);
    }
    census->unread_count -= done;
    memmove(census->unread, census->unread + done, census->unread_count * sizeof *census->unread);
}

/*
 * Between relatives the kernel swaps events instead of switching them, and the enabled time of one
 * that is not running may then go to the wrong task. The clock's running time is always right.
 */
static void hand_over(struct census *census, struct resident *resident, struct census_reader reader)
{
    for (size_t i = 0; resident != census->first && i < census->layout->count; i++) {
        resident->readings[i].enabled_ns = resident->cpu_ns;
        reading_add(&census->handed[i], resident->readings[i]);
    }
    reader.take(reader.context,
                &(struct census_entry){resident->pid, *resident->command ? resident->command : NULL,
                                       resident->readings});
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

    const int64_t cutoff_ns = clock_now();
    for (size_t i = 0; i < census->news_count; i++)
        take_news(census, &census->news[i]);
    read_news(census, cutoff_ns);

    for (struct resident **link = &census->others, *resident; (resident = *link);) {
        if (resident->reports && resident->reports == resident->threads * census->counted) {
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

    for (size_t cpu = 0; cpu < census->news_count; cpu++) {
        counters_read(census->counters[cpu], READ_WAITING);
        for (size_t i = 0; i < census->layout->count; i++)
            reading_add_copy(&sum[i], counters_readings(census->counters[cpu])[i], cpu);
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

    struct census_doubts doubts = {.merged = census->lost};
    for (struct resident *resident = census->others; resident; resident = resident->next) {
        doubts.merged |= resident->reports < resident->threads * census->counted;
        if (resident->reports)
            hand_over(census, resident, reader);
    }

    const struct reading *now = read_again(&scratch, census);
    for (size_t i = 0; i < census->layout->count; i++) {
        const bool overran = !total[i].flaw && !now[i].flaw && now[i].raw > total[i].raw;

        doubts.overran |= overran;
        census->first->readings[i] = what_is_left(overran ? now[i] : total[i], census->handed[i]);
    }
    hand_over(census, census->first, reader);
    return doubts;
}
