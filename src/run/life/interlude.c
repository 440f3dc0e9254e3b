#include "run/life/interlude.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/affinity.h"
#include "run/hooks/surroundings.h"
#include "run/life/launch.h"
#include "run/window/window.h"

struct report {
    struct chores_outcome outcome;
    int64_t cpu_ns;
};

_Static_assert(sizeof(struct report) <= PIPE_BUF, "a report must arrive in one piece");

/*
 * A copy of a counter, or of a kill_on_exit, would keep the supervisor's close from taking effect.
 */
static void close_all_but(int kept)
{
    SCOPED_ARENA(arena);
    const struct strings names = file_list(&arena, "/proc/self/fd");
    const int null = open(NULL_DEVICE, O_RDWR | O_CLOEXEC);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    for (size_t i = 0; i < names.count; i++) {
        const int fd = (int)strtol(names.at[i], NULL, 10);

        if (fd > STDERR_FILENO && fd != kept)
            close(fd);
    }
}

/*
 * The helper adopts what its hooks leave running, and stays for as long as that does. So the
 * supervisor never takes a hook's daemon for a workload's.
 */
static _Noreturn void help(const struct caller *caller, const struct chores *chores,
                           struct relay_delivery output, int pipe)
{
    struct rusage hooks = {0};

    affinity_set(chores->cpus);
    caller_restore_priority(caller);
    close_all_but(pipe);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    descendants_adopt_orphans(true);
    relay_await_delivery(output);

    struct report report = {chores_do(caller, chores), clock_cpu_used()};
    getrusage(RUSAGE_CHILDREN, &hooks);
    report.cpu_ns += timeval_ns(hooks.ru_utime) + timeval_ns(hooks.ru_stime);
    fd_write_all(pipe, &report, sizeof report);
    while (wait(NULL) > 0)
        continue;
    _exit(STATUS_OK);
}

static bool start_helper(struct run *run, struct member *member, const struct chores *chores,
                         struct error *err)
{
    const struct caller *caller = run->supervisor->caller;
    const struct relay_delivery output = relay_delivery(member->relay);
    struct interlude *interlude = &member->interlude;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return run_out_of_descriptors(err);

    SCOPED_FD inlet = ends[1];
    interlude->report = ends[0];
    if (!run_add_source(run, interlude->report, SOURCE_HELPER, member, err))
        return false;

    const pid_t pid = fork();
    if (pid == 0)
        help(caller, chores, output, inlet);
    if (pid < 0)
        return FAIL(err, STATUS_FAILED, "cannot start a process for its hooks: %s. %s",
                    strerror(errno), errno_remedy(errno, "Try again"));
    descendants_add_stranger(&run->supervisor->arena, &run->supervisor->descendants, pid);
    interlude->helper = pid;
    interlude->had_helper = true;
    interlude->on_own_cpus = cpuset_overlaps(chores->cpus, member->cpus);
    return true;
}

static void forget_helper(const struct run *run, struct member *member)
{
    run_remove_source(run, member->interlude.report);
    fd_close(&member->interlude.report);
    member->interlude.helper = 0;
}

static void fail(struct run *run, struct member *member, struct error *err)
{
    member_warn(member, WARN_HOOK_FAILED, "could not start: %s", err->message);
    workload_add_context(member->workload, err);
    run_fail(run, err);
}

/* After a failure the run is over, and what is left of the start is closed with the others. */
static bool hand_to_helper(struct run *run, struct member *member, const struct chores *chores)
{
    struct error err;

    if (start_helper(run, member, chores, &err))
        return true;
    forget_helper(run, member);
    member->start.is_open = true;
    fail(run, member, &err);
    return false;
}

static void open_next(struct run *run, struct member *member)
{
    SCOPED_ARENA(arena);
    struct member *next = run->policy->successor(run, member, member->interlude.restart);

    if (!next)
        return;

    const struct chores chores = surroundings_open(&arena, run, next);
    if (chores_are_due(&chores))
        hand_to_helper(run, next, &chores);
    else
        launch_now(run, next);
}

void interlude_begin(struct run *run, struct member *member, bool restart)
{
    SCOPED_ARENA(arena);
    struct chores chores = {0};

    /* A job's record comes next, and must say what its `verify` has found. */
    if (run->plan->queue || (restart && !run_is_over(run)))
        chores = surroundings_close(&arena, run, member);
    member->interlude.restart = restart;
    if (!chores_are_due(&chores) || !hand_to_helper(run, member, &chores))
        open_next(run, member);
}

void interlude_on_report(struct run *run, struct member *member)
{
    const bool was_preparing = member->start.is_open;
    struct report report;
    struct error err;

    const ssize_t size = read(member->interlude.report, &report, sizeof report);
    if (!member->interlude.helper || (size < 0 && errno == EAGAIN))
        return;
    forget_helper(run, member);
    if (size != sizeof report) {
        error_set(&err, STATUS_FAILED, "the process that ran its hooks was killed. Try again");
        fail(run, member, &err);
    } else {
        member->interlude.spent_ns += member->interlude.on_own_cpus ? report.cpu_ns : 0;
        if (!surroundings_take_outcome(run, member, &report.outcome, &err) &&
            !run->conclusion.signal && run->window.ending != ENDING_TIMEOUT)
            fail(run, member, &err);
    }
    if (!run_is_over(run))
        launch_take_cpu(run, member);
    if (!was_preparing)
        open_next(run, member);
    else if (!run_is_over(run))
        launch_now(run, member);
}

void interludes_interrupt(const struct run *run)
{
    for (size_t i = 0; i < run->started_count; i++)
        if (run->members[i].interlude.helper)
            kill(run->members[i].interlude.helper, SIGTERM);
}

bool interludes_remain(const struct run *run)
{
    for (size_t i = 0; i < run->started_count; i++)
        if (run->members[i].interlude.helper)
            return true;
    return false;
}
