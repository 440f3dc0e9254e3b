#include "run/state/cgroup_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "machine/affinity.h"

bool cgroup_watch_open(struct cgroup_watch *watch, const char *folder, struct error *err)
{
    watch->fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    snprintf(watch->folder, sizeof watch->folder, "/proc/self/fd/%d", watch->fd);
    if (watch->fd < 0 || !cgroup_read(watch->folder, &watch->latest)) {
        fd_close(&watch->fd);
        return FAIL(err, STATUS_FAILED, "cannot read the cgroup '%s': %s. %s", folder,
                    strerror(errno), errno_remedy(errno, "Check that it is still there"));
    }
    watch->before = watch->is_awaited ? (struct cgroup_figures){0} : watch->latest;
    watch->opened_ns = watch->read_ns = clock_now();
    watch->is_awaited = false;
    watch->was_found = true;
    return true;
}

void cgroup_watch_close(struct cgroup_watch *watch)
{
    fd_close(&watch->fd);
}

/* The idle tasks belong to the root, and would be counted with it. */
bool cgroup_watch_count(struct cgroup_watch *watch, struct meter *meter, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct cpuset cpus = cpus_online(&scratch);

    watch->flaw = cgroup_is_root(watch->folder) ? FLAW_CGROUP_UNCOUNTABLE : FLAW_NONE;
    for (size_t i = 0; i < cpus.count && !watch->flaw; i++) {
        if (meter_attach(meter, CGROUP_TARGET(watch->fd, cpus.at[i]), (struct counting){0}, err))
            continue;
        if (perf_out_of_resources(errno))
            return false;
        watch->flaw =
            errno == EACCES || errno == EPERM ? FLAW_CGROUP_DENIED : FLAW_CGROUP_UNCOUNTABLE;
        meter_detach(meter);
    }
    return true;
}

void cgroup_watch_read(struct cgroup_watch *watch)
{
    if (watch->fd < 0 || watch->is_gone)
        return;
    if (cgroup_read(watch->folder, &watch->latest)) {
        watch->read_ns = clock_now();
    } else if (errno == ENOENT || errno == ENODEV) {
        watch->is_gone = true;
        watch->unread_ns = watch->latest.is_populated ? clock_now() - watch->read_ns : 0;
    }
}

double cgroup_watch_gain(const struct cgroup_watch *watch, enum cgroup_figure figure)
{
    return watch->was_found ? watch->latest.at[figure] - watch->before.at[figure] : NAN;
}

static int64_t gained_ns(const struct cgroup_watch *watch, enum cgroup_figure figure)
{
    return (int64_t)fmax(cgroup_watch_gain(watch, figure), 0);
}

static bool is_cpu_time(const struct event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE &&
           (event->attr.config == PERF_COUNT_SW_TASK_CLOCK ||
            event->attr.config == PERF_COUNT_SW_CPU_CLOCK);
}

static enum flaw flaw_of(const struct cgroup_watch *watch, const struct meter *meter)
{
    /* A restart that has yet to get going adds nothing, and spoils nothing. */
    if (watch->is_awaited)
        return meter->earlier.has_cgroup && !watch->flaw ? FLAW_NONE : FLAW_CONTAINER_UNSEEN;
    if (!watch->flaw && watch->uncounted_ns > gained_ns(watch, CGROUP_CPU_TIME) / 50 + MILLISECOND)
        return FLAW_CONTAINER_LATE;
    return watch->flaw;
}

/* Its files go with it. Counters outlast it; without them, its pace until then must tell. */
static bool has_missed_end(const struct cgroup_watch *watch, const struct meter *meter)
{
    /* Of a very brief container, the only reading may be from before its first process. */
    if (watch->is_gone && watch->latest.at[CGROUP_CPU_TIME] == 0)
        return true;
    if (!watch->unread_ns)
        return false;

    const double seen_ns = (double)gained_ns(watch, CGROUP_CPU_TIME);
    const double pace = seen_ns / (double)(watch->read_ns - watch->opened_ns + 1);
    const bool is_counted = meter->layout->group_count && !watch->flaw && !meter->flaw;
    const double missed_ns = is_counted
                                 ? (double)(meter->life.cpu_ns + watch->uncounted_ns) - seen_ns
                                 : pace * (double)watch->unread_ns;
    return missed_ns > seen_ns / 50 + 10 * MILLISECOND;
}

void cgroup_watch_account(struct cgroup_watch *watch, struct meter *meter)
{
    struct totals *life = &meter->life;

    cgroup_watch_read(watch);
    watch->misses_end |= has_missed_end(watch, meter);
    life->has_cgroup = watch->was_found;
    life->user_ns = gained_ns(watch, CGROUP_USER_TIME);
    life->system_ns = gained_ns(watch, CGROUP_SYSTEM_TIME);
    life->cpu_ns = gained_ns(watch, CGROUP_CPU_TIME);

    const enum flaw flaw = flaw_of(watch, meter);
    const uint64_t cpu_ns = (uint64_t)life->cpu_ns;
    for (size_t i = 0; i < life->count; i++) {
        const struct event *event = meter->layout->entries[i].event;

        if (event->source != SOURCE_KERNEL)
            continue;
        if (is_cpu_time(event) && watch->was_found && (watch->flaw || watch->uncounted_ns))
            life->readings[i] = (struct reading){cpu_ns, cpu_ns, cpu_ns, FLAW_NONE};
        else if (flaw)
            life->readings[i] = (struct reading){.flaw = flaw};
    }
}
