#include "run/loop.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/units.h"
#include "run/life/exit_signs.h"
#include "run/life/exits.h"
#include "run/life/interlude.h"
#include "run/life/launch.h"
#include "run/life/readiness.h"
#include "run/life/tracking.h"
#include "run/policy.h"
#include "run/process/signals.h"
#include "run/state/family.h"
#include "run/state/instrument.h"
#include "run/switchback.h"
#include "run/window/budget.h"
#include "run/window/publish.h"
#include "run/window/window.h"

/* The process groups of the workloads, and of all that the kept services consist of. */
static struct pids groups_with_kept(struct arena *arena, const struct run *run)
{
    struct pids groups = run_groups(arena, run);

    for (size_t m = 0; m < run->active_count; m++) {
        if (run->active[m]->workload->target.kind != TARGET_KEPT || run->active[m]->client.name)
            continue;

        const struct pids processes = family_processes(arena, run->active[m]);
        for (size_t i = 0; i < processes.count; i++) {
            const pid_t group = getpgid(processes.at[i]);

            if (group > 1 && group != getpgrp() && !pids_have(groups, group))
                APPEND(arena, groups.at, groups.count, group);
        }
    }
    return groups;
}

static void suspend(struct run *run, struct signal_event cause)
{
    SCOPED_ARENA(scratch);
    const struct pids groups = groups_with_kept(&scratch, run);
    const int64_t start_ns = clock_now();

    switchback_break_off(run);
    descendants_signal(&run->supervisor->descendants, groups, (const int[]){SIGSTOP, 0});
    signals_suspend(cause);
    descendants_signal(&run->supervisor->descendants, groups, (const int[]){SIGCONT, 0});

    const int64_t paused_ns = clock_now() - start_ns;
    if (!run_is_over(run))
        run->paused_ns += paused_ns;
    for (enum deadline d = 0; d < DEADLINES; d++)
        if (run->due_ns[d] != NEVER && d != DUE_TICK)
            run->due_ns[d] += paused_ns;
    for (size_t i = 0; i < run->active_count; i++) {
        run->active[i]->life.paused_ns += paused_ns;
        if (run->active[i]->due_ns != NEVER)
            run->active[i]->due_ns += paused_ns;
    }
}

/* SIGTERM may well come twice, to the process and to its group; only a person's keys hurry us. */
static void interrupt(struct run *run, int signal)
{
    if (!run->conclusion.signal)
        run->conclusion.signal = signal;
    else if (signal == SIGINT || signal == SIGQUIT)
        run->out_of_patience = true;
    window_close(run, ENDING_SIGNAL, clock_now());
    interludes_interrupt(run);
}

static void take_signals(struct run *run)
{
    struct signal_event event;
    bool children = false;

    while (signals_next(run->supervisor->signals, &event)) {
        children |= event.number == SIGCHLD;
        if (signal_ends(event.number))
            interrupt(run, event.number);
        else if (event.number == SIGUSR1 && !run_is_over(run))
            publish_snapshot(run);
        else if (event.number == SIGTSTP)
            suspend(run, event);
        else if (event.number == SIGPIPE)
            publish_check_sink(run);
    }
    if (children)
        exits_reap(run);
}

static void tick(struct run *run, int64_t now_ns)
{
    const int64_t interval_ns = run->plan->interval_ns;

    /* Ticks keep to their grid. One that is missed goes into the next. */
    run->due_ns[DUE_TICK] += ((now_ns - run->due_ns[DUE_TICK]) / interval_ns + 1) * interval_ns;
    if (run_sink_state(run) == SINK_CONGESTED)
        run_warn(run, WARN_SLOW_READER,
                 "the report's reader fell behind, so some intervals were merged into later "
                 "ones. Read faster, or write to a file");
    else
        publish_interval(run);
}

static void give_up_on_ready(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct error err;

    launch_when_ready(run);
    for (size_t i = 0; i < run->plan->count && run->due_ns[DUE_READY] <= clock_now(); i++) {
        const struct member *member = &run->members[i];

        if (!workload_is_awaited(member->workload) || member->life.phase == PHASE_HELD ||
            member->ready)
            continue;
        error_set(&err, STATUS_FAILED,
                  "it did not %s within %s. Check that%s; or raise --ready-timeout",
                  readiness_lack(&scratch, member),
                  format_duration(&scratch, (double)run->plan->stop.ready_timeout_ns),
                  member->workload->ready
                      ? " text, which must be whole words, and that it flushes its output"
                      : "");
        if (member->unready)
            error_set(&err, STATUS_FAILED, "%s. At first %s", arena_strdup(&scratch, err.message),
                      member->unready);
        workload_add_context(member->workload, &err);
        run_abort(run, &err);
    }
}

static void meet_deadline(struct run *run, enum deadline deadline, int64_t now_ns)
{
    switch (deadline) {
    case DUE_TIMEOUT:
        if (!run->released_ns)
            run_warn(run, WARN_NOT_STARTED,
                     "the timeout came before a background workload or a service was ready, so the "
                     "others "
                     "never started");
        run->conclusion.status = status_worse(run->conclusion.status, STATUS_TIMEOUT);
        window_close(run, ENDING_TIMEOUT, run->due_ns[deadline]);
        break;
    case DUE_READY:
        give_up_on_ready(run);
        break;
    case DUE_READY_TEST:
        launch_when_ready(run);
        break;
    case DUE_OPENING:
        window_open(run);
        break;
    case DUE_DURATION:
        switchback_use_remainder(run);
        window_close(run, ENDING_DURATION, run->due_ns[deadline]);
        break;
    case DUE_OVERTIME:
        window_close(run, ENDING_ALL_EXITED, run->due_ns[deadline]);
        break;
    case DUE_JOB:
        exits_reap(run);
        policy_end_overdue_jobs(run, now_ns);
        break;
    case DUE_BUDGET:
        budget_look(run);
        break;
    case DUE_TICK:
        tick(run, now_ns);
        break;
    case DUE_LOOK:
        tracking_look(run);
        exits_check_cgroups(run);
        break;
    case DUE_QUARTER:
        switchback_step(run);
        break;
    case DEADLINES:
        break;
    }
}

void loop_once(struct run *run, int64_t due_ns)
{
    uint64_t tags[POLLER_MOST_READY];
    const size_t count = poller_wait(run->poller, due_ns, tags);
    bool signalled = false;

    for (size_t i = 0; i < count; i++) {
        const enum source source = (enum source)(tags[i] % SOURCES);
        struct member *member = &run->members[tags[i] / SOURCES];

        signalled |= source == SOURCE_SIGNALS;
        if (source == SOURCE_EXIT_WATCH && member->watch.exit_watch.page)
            exits_on_hangup(run, member);
        else if (source == SOURCE_PIDFD && exit_signs_confirm(member))
            exits_on_pidfd(run, member);
        else if (source == SOURCE_INSTRUMENTS || source == SOURCE_KERNEL_FILE)
            instruments_read(run, member);
    }
    for (size_t i = 0; i < count; i++)
        if (tags[i] % SOURCES == SOURCE_FORK_WATCH)
            tracking_on_fork(run, &run->members[tags[i] / SOURCES]);
    /* Last, because these start new lives, which the events above are not about. */
    for (size_t i = 0; i < count; i++)
        if (tags[i] % SOURCES == SOURCE_HELPER)
            interlude_on_report(run, &run->members[tags[i] / SOURCES]);
    if (signalled)
        take_signals(run);
}

static enum deadline earliest(const struct run *run)
{
    enum deadline first = 0;

    for (enum deadline d = 0; d < DEADLINES; d++)
        if (run->due_ns[d] < run->due_ns[first])
            first = d;
    return first;
}

void loop_step(struct run *run)
{
    loop_once(run, run->due_ns[earliest(run)]);

    const int64_t now_ns = clock_now();
    const enum deadline deadline = earliest(run);
    if (!run_is_over(run) && run->due_ns[deadline] <= now_ns)
        meet_deadline(run, deadline, now_ns);
}
