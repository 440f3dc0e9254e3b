#include "run/life/exit_signs.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/file.h"
#include "sampling/exit_watch.h"

bool exit_signs_watch(struct run *run, struct member *member, pid_t tid)
{
    struct ring *ring = &member->watch.exit_watch;

    member->watch.moved = tid != member->life.pid || member->life.phase == PHASE_RUNNING;
    if (exit_watch_open(ring, tid) &&
        !run_add_source(run, ring->fd, SOURCE_EXIT_WATCH, member, &(struct error){0}))
        ring_close(ring);
    return ring->page != NULL;
}

void exit_signs_unwatch(struct run *run, struct member *member)
{
    run_remove_source(run, member->watch.exit_watch.fd);
    ring_close(&member->watch.exit_watch);
}

/* Before Linux 5.3 a timer stands in for the pidfd. The exit watch still gives the time of the
 * exit. */
bool exit_signs_attach(struct run *run, struct member *member, struct error *err)
{
    enum {
        PIDFD_OPEN = 434
    }; /* on every architecture but Alpha and MIPS */
    const struct timespec period = timespec_of(50 * MILLISECOND);
    struct exit_signs *watch = &member->watch;

    watch->pidfd = (int)syscall(PIDFD_OPEN, member->life.pid, 0);
    watch->polled = watch->pidfd < 0 && (errno == ENOSYS || errno == EPERM);
    if (watch->polled &&
        (watch->pidfd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) >= 0)
        timerfd_settime(watch->pidfd, 0, &(struct itimerspec){period, period}, NULL);
    if (watch->pidfd < 0)
        return FAIL(err, STATUS_FAILED, "cannot watch process %d: %s. %s", member->life.pid,
                    strerror(errno), errno_remedy(errno, "Look it up with ps"));
    exit_signs_watch(run, member, member->life.pid);
    return run_add_source(run, watch->pidfd, SOURCE_PIDFD, member, err);
}

bool exit_signs_confirm(const struct member *member)
{
    uint64_t ticks;

    return !member->watch.polled || (read(member->watch.pidfd, &ticks, sizeof ticks) > 0 &&
                                     !process_live_thread(member->life.pid));
}

void exit_signs_close(struct run *run, struct member *member)
{
    exit_signs_unwatch(run, member);
    run_remove_source(run, member->watch.pidfd);
    fd_close(&member->watch.pidfd);
}
