#include "run/watch.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "run/launch.h"

enum {
    MOST_ATTEMPTS = 50
};

static bool attach_threads(struct member *member, struct pids tids, bool descendants,
                           struct error *err)
{
    for (size_t i = 0; i < tids.count; i++)
        if (!meter_attach(&member->meter, THREAD_TARGET(tids.at[i]),
                          (struct counting){.descendants = descendants}, err) &&
            errno != ESRCH)
            return false;
    return true;
}

static bool has_new_thread(pid_t pid, struct pids known)
{
    SCOPED_ARENA(scratch);
    const struct pids now = process_threads(&scratch, pid);

    for (size_t i = 0; i < now.count; i++)
        if (!pids_have(known, now.at[i]))
            return true;
    return false;
}

/*
 * A thread that is born while we attach has inherited counters or not, depending on its parent, and
 * nothing tells which. So start over until a pass sees no birth.
 */
static bool attach_process(struct run *run, struct member *member, struct error *err)
{
    if (run->plan->no_descendants)
        return attach_threads(member, (struct pids){&member->pid, 1}, false, err);

    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        SCOPED_ARENA(scratch);
        const struct pids tids = process_threads(&scratch, member->pid);

        meter_detach(&member->meter);
        if (!attach_threads(member, tids, true, err))
            return false;
        if (!has_new_thread(member->pid, tids))
            return true;
    }
    run_warn(run, WARN_UNDERCOUNTED,
             "'%s' started threads all the while that perfgroup attached; a few may be missed",
             member->workload->name);
    return true;
}

static void warn_of_children(struct run *run, const struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pids attached = {0};
    const struct pids children = process_children(&scratch, member->pid);

    for (size_t i = 0; i < run->plan->count; i++)
        APPEND(&scratch, attached.at, attached.count, run->plan->workloads[i].attached);
    for (size_t i = 0; i < children.count; i++)
        if (children.at[i] != getpid() && !pids_have(attached, children.at[i]))
            run_warn(
                run, WARN_UNDERCOUNTED,
                "'%s' already has children, which are not counted. Add them with --pid or --match",
                member->workload->name);
}

/* Before Linux 5.3 a timer stands in for the pidfd. The lifeline still gives the time of the exit.
 */
static void open_exit_sign(struct member *member)
{
    enum {
        PIDFD_OPEN = 434
    }; /* on every architecture but Alpha and MIPS */
    const struct timespec period = timespec_of(50 * MILLISECOND);

    member->pidfd = (int)syscall(PIDFD_OPEN, member->pid, 0);
    member->polled = member->pidfd < 0 && (errno == ENOSYS || errno == EPERM);
    if (member->polled &&
        (member->pidfd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) >= 0)
        timerfd_settime(member->pidfd, 0, &(struct itimerspec){period, period}, NULL);
}

bool watch_is_over(const struct member *member)
{
    uint64_t ticks;

    return !member->polled ||
           (read(member->pidfd, &ticks, sizeof ticks) > 0 && !process_live_thread(member->pid));
}

bool watch_start(struct run *run, struct member *member, struct error *err)
{
    member->pid = member->workload->attached;
    open_exit_sign(member);
    if (member->pidfd < 0 || !poller_add(run->supervisor, member->pidfd, SOURCE_PIDFD, member))
        return FAIL(err, STATUS_FAILED, "cannot watch process %d: %s. %s", member->pid,
                    strerror(errno), errno_remedy(errno, "Look it up with ps"));
    if (!attach_process(run, member, err))
        return false;
    if (!member->meter.count)
        return FAIL(err, STATUS_FAILED, "process %d has ended. Look it up with ps", member->pid);

    warn_of_children(run, member);
    if (run->sink->recorder &&
        !(member->sampler =
              sampler_open(run->sink->recorder, member->index,
                           run->plan->no_descendants ? (struct pids){&member->pid, 1}
                                                     : process_threads(&run->arena, member->pid),
                           member->cpus, err)))
        return false;
    launch_tie_lifeline(run, member, member->pid);
    member->phase = PHASE_RUNNING;
    member->outcome = OUTCOME_RUNNING;
    member->lives = 1;
    member->began_ns = clock_now();
    run->active[run->active_count++] = member;
    return true;
}
