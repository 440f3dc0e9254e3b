/*
 * A stand-in for perf_event_open on machines that the tests do not have, for LD_PRELOAD.
 *
 * A hardware event that the chosen machine admits is opened as a real task-clock, so its count is
 * made up. Its times are not: they follow from which groups would get the counters.
 *
 *   STANDIN_MACHINE  a name from machine.c
 *   STANDIN_ROOT     a folder with `pmus` and `cpuinfo`, in place of the kernel's
 *   STANDIN_LOG      a file that gets a line for each hardware event that is opened
 *   STANDIN_SKEW     a percentage, by which every count is too high
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine.h"

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum {
    MOST_FDS = 1024,
    FIRST_CALL_AFTER_4_18 = 424
};

static struct opened {
    bool is_open, enabled;
    struct perf_event_attr attr;
    struct demand demand;
    pid_t pid;
    int cpu, leader;
} events[MOST_FDS];

static struct opened *event_at(int fd)
{
    return fd >= 0 && fd < MOST_FDS && events[fd].is_open ? &events[fd] : NULL;
}

static size_t add_group(struct demand *demands, size_t count, int leader)
{
    for (int fd = 0; fd < MOST_FDS; fd++)
        if (events[fd].is_open && events[fd].leader == leader)
            demands[count++] = events[fd].demand;
    return count;
}

static int check_group(const struct opened *event)
{
    struct demand demands[MOST_FDS + 1] = {event->demand};
    const uint32_t pmu = event->demand.pmu;

    if (!pmu || event->leader < 0)
        return 0;
    if (!events[event->leader].demand.pmu) {
        fputs("stand-in: a software event leads a hardware event\n", stderr);
        abort();
    }
    return events[event->leader].demand.pmu == pmu &&
                   machine_fits(demands, add_group(demands, 1, event->leader), pmu)
               ? 0
               : EINVAL;
}

static void log_event(const struct opened *event)
{
    const char *path = getenv("STANDIN_LOG");
    FILE *log = path && event->demand.pmu ? fopen(path, "ae") : NULL;

    if (!log)
        return;
    fprintf(log, "pmu=%u config=%#x cpu=%d%s%s%s\n", event->demand.pmu,
            (uint32_t)event->attr.config, event->cpu, event->attr.sample_period ? " sampling" : "",
            event->attr.precise_ip ? " precise" : "", event->attr.inherit ? " inherited" : "");
    fclose(log);
}

static long open_event(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
                       long flags)
{
    struct opened event = {true,       !attr->disabled || attr->enable_on_exec,
                           *attr,      .pid = pid ? pid : getpid(),
                           .cpu = cpu, .leader = leader};
    struct perf_event_attr real = *attr;
    int refusal = machine_chosen()->admit(
        (struct call){attr, pid >= 0, cpu, event_at(leader) ? &events[leader].demand : NULL},
        &event.demand);

    if (event.demand.pmu) {
        real.type = PERF_TYPE_SOFTWARE;
        real.config = PERF_COUNT_SW_TASK_CLOCK;
        real.precise_ip = 0;
    }

    /* The kernel judges privilege before it asks the PMU. */
    const int fd = (int)REAL(syscall)(SYS_perf_event_open, &real, pid, cpu, leader, flags);
    if (fd < 0 && (!refusal || errno == EACCES))
        return fd;
    if (refusal || (refusal = check_group(&event))) {
        REAL(close)(fd);
        errno = refusal;
        return -1;
    }
    if (fd < MOST_FDS) {
        event.leader = leader < 0 ? fd : leader;
        events[fd] = event;
        log_event(&event);
    }
    return fd;
}

long syscall(long number, ...) /* NOLINT: libc's names */
{
    long a[6];
    va_list args;

    va_start(args, number);
    const struct perf_event_attr *attr = va_arg(args, const struct perf_event_attr *);
    for (size_t i = 1; i < 6; i++)
        a[i] = va_arg(args, long);
    va_end(args);
    if (number == SYS_perf_event_open)
        return open_event(attr, (pid_t)a[1], (int)a[2], (int)a[3], a[4]);
    if (number < FIRST_CALL_AFTER_4_18 || strcmp(machine_chosen()->name, "linux-4.18") != 0)
        return REAL(syscall)(number, attr, a[1], a[2], a[3], a[4], a[5]);
    errno = ENOSYS;
    return -1;
}

static int cpu_of(const struct opened *event)
{
    cpu_set_t allowed;
    int cpu = 0;

    if (event->cpu >= 0 || sched_getaffinity(event->pid, sizeof allowed, &allowed) != 0)
        return event->cpu;
    while (!CPU_ISSET((size_t)cpu, &allowed))
        cpu++;
    return cpu;
}

/* perf_event_sched_in: a CPU's pinned groups, a task's, a CPU's others, and then the task's. */
static int rank_of(const struct opened *leader)
{
    return 2 * !leader->attr.pinned + (leader->pid >= 0);
}

static bool is_rival(int fd, const struct opened *own, int cpu)
{
    const struct opened *other = event_at(fd);

    return other && other != own && other->leader == fd && other->enabled &&
           other->demand.pmu == own->demand.pmu && (other->pid < 0 || other->pid == own->pid) &&
           (other->cpu < 0 || cpu < 0 || other->cpu == cpu);
}

/* Of how many turns the group gets one; 0 if it never runs. */
static uint64_t turns_of(int leader)
{
    struct demand demands[MOST_FDS + 1] = {machine_chosen()->watchdog};
    const struct opened *own = &events[leader];
    const uint32_t pmu = own->demand.pmu;
    const int cpu = cpu_of(own);
    size_t count = add_group(demands, 1, leader);
    uint64_t peers = 0;

    for (int fd = 0; fd < MOST_FDS; fd++)
        if (is_rival(fd, own, cpu) &&
            rank_of(&events[fd]) < rank_of(own) + (own->attr.pinned && fd < leader))
            count = add_group(demands, count, fd);
    if (!machine_has_on(pmu, cpu) || !machine_fits(demands, count, pmu))
        return 0;
    for (int fd = 0; fd < MOST_FDS && !own->attr.pinned; fd++) {
        if (is_rival(fd, own, cpu) && rank_of(&events[fd]) == rank_of(own)) {
            count = add_group(demands, count, fd);
            peers++;
        }
    }
    return machine_fits(demands, count, pmu) ? 1 : peers + 1;
}

/* Only the formats that perfgroup reads: a group with both times, or one value with what follows.
 */
static void rewrite(const struct opened *event, uint64_t *words, uint64_t turns)
{
    const char *percent = getenv("STANDIN_SKEW");
    const uint64_t skew = percent ? strtoul(percent, NULL, 10) : 0;
    const bool group = event->attr.read_format & PERF_FORMAT_GROUP;
    uint64_t *running = &words[group ? 2 : 1];

    for (uint64_t i = 0; group && i < words[0]; i++)
        words[3 + i] = turns ? words[3 + i] / turns * (100 + skew) / 100 : 0;
    if (event->attr.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *running = turns ? *running / turns : 0;
}

ssize_t read(int fd, void *bytes, size_t size) /* NOLINT: libc's names */
{
    const struct opened *event = event_at(fd);
    const ssize_t got = REAL(read)(fd, bytes, size);

    if (!event || got <= 0)
        return got;

    const uint64_t turns = event->demand.pmu ? turns_of(event->leader) : 1;
    rewrite(event, bytes, turns);
    return !turns && events[event->leader].attr.pinned ? 0 : got;
}

int ioctl(int fd, unsigned long request, ...) /* NOLINT: libc's names */
{
    va_list args;

    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);
    if (event_at(fd) && request == PERF_EVENT_IOC_ENABLE)
        events[fd].enabled = true;
    return REAL(ioctl)(fd, request, argument);
}

int close(int fd) /* NOLINT: libc's names */
{
    if (event_at(fd))
        events[fd].is_open = false;
    return REAL(close)(fd);
}

static const char *redirected(const char *path, char *room)
{
    static const char pmus[] = "/sys/bus/event_source/devices";
    const char *root = getenv("STANDIN_ROOT");

    if (root && strncmp(path, pmus, strlen(pmus)) == 0)
        snprintf(room, PATH_MAX, "%s/pmus%s", root, path + strlen(pmus));
    else if (root && strcmp(path, "/proc/cpuinfo") == 0)
        snprintf(room, PATH_MAX, "%s/cpuinfo", root);
    else
        return path;
    return room;
}

int open(const char *path, int flags, ...) /* NOLINT: libc's names */
{
    char room[PATH_MAX];
    va_list args;

    va_start(args, flags);
    const mode_t mode = va_arg(args, mode_t);
    va_end(args);
    return REAL(open)(redirected(path, room), flags, mode);
}

DIR *opendir(const char *path) /* NOLINT: libc's names */
{
    char room[PATH_MAX];

    return REAL(opendir)(redirected(path, room));
}
