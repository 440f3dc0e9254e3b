#include "run/process/caller.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

void caller_save(struct caller *caller)
{
    struct sigaction children;

    *caller = (struct caller){.timer_slack_ns = prctl(PR_GET_TIMERSLACK)};
    sigprocmask(SIG_SETMASK, NULL, &caller->blocked);
    sigaction(SIGCHLD, NULL, &children);
    caller->ignores_children = children.sa_handler == SIG_IGN;
    getrlimit(RLIMIT_NOFILE, &caller->files);
    syscall(SYS_sched_getattr, 0, &caller->schedule, sizeof caller->schedule, 0);
    /* The kernel reports the default slice here; written back, it would be a custom one. */
    caller->schedule.runtime_ns = 0;
}

static bool set_schedule(struct sched_setting schedule)
{
    return schedule.size && syscall(SYS_sched_setattr, 0, &schedule, 0) == 0;
}

void caller_outrank(const struct caller *caller, uint32_t workloads_priority)
{
    struct sched_setting urgent = caller->schedule;
    struct sched_setting brief = caller->schedule;

    urgent.policy = SCHED_FIFO;
    urgent.priority =
        1 + (urgent.priority > workloads_priority ? urgent.priority : workloads_priority);
    /* Since Linux 6.12 anyone may ask for a short slice, and then preempts those with long ones. */
    brief.runtime_ns = 100 * MICROSECOND;
    if (!set_schedule(urgent))
        set_schedule(brief);
}

void caller_restore_priority(const struct caller *caller)
{
    set_schedule(caller->schedule);
    /* Real-time tasks have no slack, and their children would keep that. */
    if (caller->timer_slack_ns > 0)
        prctl(PR_SET_TIMERSLACK, (unsigned long)caller->timer_slack_ns);
}

void caller_raise_limits(const struct caller *caller)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){caller->files.rlim_max, caller->files.rlim_max});
}

void caller_restore_limits(const struct caller *caller)
{
    setrlimit(RLIMIT_NOFILE, &caller->files);
}

void caller_restore_signals(const struct caller *caller)
{
    if (caller->ignores_children)
        signal(SIGCHLD, SIG_IGN);
    sigprocmask(SIG_SETMASK, &caller->blocked, NULL);
}
