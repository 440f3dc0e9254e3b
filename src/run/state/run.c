#include "run/state/run.h"

#include <errno.h>

bool run_out_of_descriptors(struct error *err)
{
    return FAIL(err, STATUS_FAILED,
                "cannot watch over the workloads: %s. Raise the limit on open files (ulimit -Hn), "
                "or run fewer at once",
                strerror(errno));
}

bool supervisor_open_poller(const struct supervisor *supervisor, struct poller *poller,
                            struct error *err)
{
    return (poller_open(poller) && supervisor->signals >= 0 &&
            poller_add(poller, supervisor->signals, POLLER_INPUT, SOURCE_SIGNALS)) ||
           FAIL(err, STATUS_FAILED,
                "cannot set up the supervisor: %s. Raise the limit on open files (ulimit -Hn)",
                strerror(errno));
}

bool run_add_source(const struct run *run, int fd, enum source source, const struct member *member,
                    struct error *err)
{
    const enum poller_sign sign = source == SOURCE_EXIT_WATCH    ? POLLER_HANG_UP
                                  : source == SOURCE_KERNEL_FILE ? POLLER_CHANGE
                                                                 : POLLER_INPUT;

    return poller_add(run->poller, fd, sign, member->index * SOURCES + source) ||
           run_out_of_descriptors(err);
}

void run_remove_source(const struct run *run, int fd)
{
    poller_remove(run->poller, fd);
}

void run_warn(struct run *run, enum warning_code code, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    warnings_add(&run->arena, &run->warnings, code, "%s", arena_vprintf(&scratch, format, args));
    va_end(args);
}

struct member *run_kept_member(const struct run *run, const struct member *member)
{
    const struct run *keeper = run->supervisor->keeper;

    if (member->workload->target.kind == TARGET_KEPT)
        for (size_t i = 0; i < keeper->plan->count; i++)
            if (same(keeper->members[i].workload->name, member->workload->name))
                return &keeper->members[i];
    return NULL;
}

struct pids run_groups(struct arena *arena, const struct run *run)
{
    struct pids groups = {0};

    for (size_t i = 0; i < run->active_count; i++)
        if (workload_is_child(run->active[i]->workload))
            APPEND(arena, groups.at, groups.count, run->active[i]->life.pid);
    return groups;
}
