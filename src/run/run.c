#include "run/run.h"

#include <sys/epoll.h>

#include "run/window.h"

bool poller_add(const struct supervisor *supervisor, int fd, enum source source,
                const struct member *member)
{
    struct epoll_event event = {
        .events = source == SOURCE_LIFELINE ? 0 : EPOLLIN,
        .data.u64 = (member ? member->index : 0) * SOURCES + source,
    };

    return epoll_ctl(supervisor->poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

void poller_remove(const struct supervisor *supervisor, int fd)
{
    if (fd >= 0)
        epoll_ctl(supervisor->poller, EPOLL_CTL_DEL, fd, NULL);
}

void run_warn(struct run *run, enum warning_code code, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    warnings_add(&run->arena, &run->warnings, code, "%s", arena_vprintf(&scratch, format, args));
    va_end(args);
}

void run_warn_of(struct run *run, struct member *member, enum warning_code code, const char *format,
                 ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    warnings_add_about(&run->arena, &member->warnings, code, member->workload->name, "%s",
                       arena_vprintf(&scratch, format, args));
    va_end(args);
}

void run_fail(struct run *run, const struct error *err)
{
    if (run->verdict.error.status == STATUS_OK)
        run->verdict.error = *err;
    run->verdict.status = status_worse(run->verdict.status, err->status);
    window_close(run, ENDING_FAILURE, clock_now());
}

void run_abort(struct run *run, const struct error *err)
{
    run->aborted = true;
    run_fail(run, err);
}

struct pids run_groups(struct arena *arena, const struct run *run)
{
    struct pids groups = {0};

    for (size_t i = 0; i < run->active_count; i++)
        if (!run->active[i]->workload->attached)
            APPEND(arena, groups.at, groups.count, run->active[i]->pid);
    return groups;
}
