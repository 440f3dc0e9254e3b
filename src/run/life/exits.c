#include "run/life/exits.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "run/instruments/progress.h"
#include "run/life/exit_signs.h"
#include "run/life/interlude.h"
#include "run/life/launch.h"
#include "run/life/leftovers.h"
#include "run/life/readiness.h"
#include "run/process/child.h"
#include "run/state/family.h"
#include "run/state/instrument.h"
#include "run/window/budget.h"
#include "run/window/overtime.h"
#include "run/window/window.h"

static void leave_unmeasured(struct run *run, const struct member *member)
{
    struct error err;

    error_set(&err, STATUS_FAILED,
              "it exited before a background workload was ready, so nothing was measured. Watch a "
              "process that lives longer");
    workload_add_context(member->workload, &err);
    run_abort(run, &err);
}

/* Survivors are read first: each moment that they run alone is an error in their counts. */
static void see_exit(struct run *run, struct member *member, int64_t end_ns)
{
    if (stop_foresee(&run->rule, member->index) != ENDING_NONE)
        window_peek(run, member, end_ns);
    member_read_at_exit(member, end_ns);
    budget_look_at(run, member);
    overtime_consider(run, member, end_ns);

    const enum ending ending = stop_foresee(&run->rule, member->index);
    if (ending != ENDING_NONE && !run->released_ns)
        leave_unmeasured(run, member);
    else if (ending != ENDING_NONE)
        window_close(run, ending, end_ns);
    else
        family_read_schedule(member);
    instruments_stop(run, member);
}

/*
 * Confirms that the whole process is ending; or else moves the exit watch to a thread that lives.
 */
static bool follow_threads(struct run *run, struct member *member)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        const pid_t tid = process_live_thread(member->life.pid);

        if (!tid)
            return true;
        exit_signs_unwatch(run, member);

        if (exit_signs_watch(run, member, tid))
            break;
    }
    return false;
}

void exits_on_hangup(struct run *run, struct member *member)
{
    const int64_t end_ns = member_last_sign(member);

    if (end_ns != UNKNOWN && member->life.phase == PHASE_RUNNING && !run_is_over(run)) {
        if (stop_foresee(&run->rule, member->index) != ENDING_NONE)
            window_peek(run, member, end_ns);
        else
            launch_take_cpu(run, member);
        if (!follow_threads(run, member))
            return;
        see_exit(run, member, member->watch.exit_watch.page ? end_ns : clock_now());
    }
    exit_signs_unwatch(run, member);
}

/* For an exit that gave no hint, or whose hint has yet to be taken. */
static void catch_up(struct run *run, struct member *member)
{
    const int64_t end_ns = member_last_sign(member);

    if (member->life.phase == PHASE_RUNNING && !run_is_over(run))
        see_exit(run, member, end_ns != UNKNOWN ? end_ns : clock_now());
}

static void deactivate(struct run *run, const struct member *member)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i] == member)
            run->active[i] = run->active[--run->active_count];
}

static void warn_of_absence(struct run *run, struct member *member)
{
    const char *remedy = !workload_is_child(member->workload) ? "" : ". --restart keeps it running";

    if (budget_applies(run->plan, member->workload) && member->meter.sealed)
        member_warn(member, WARN_ABSENT_NEIGHBOUR,
                    "exited while others were still measured, and was no load from then on%s",
                    remedy);
    else if (run->plan->stop.until == UNTIL_NAMED || run->plan->is_pool)
        member_warn(member, WARN_ABSENT_NEIGHBOUR, "exited early, and was no load from then on%s",
                    remedy);
}

static void warn_of_full_disk(struct member *member)
{
    const char *const paths[] = {member->workload->output, member->workload->errors};

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && file_system_is_full(paths[i]))
            member_warn(member, WARN_DISK_FULL,
                        "failed, and the disk that its output goes to is full. Make room for '%s'",
                        paths[i]);
}

static void move_on(struct run *run, struct member *member)
{
    /* Two that exit at the same moment each take the other for unfinished, until now. */
    overtime_consider(run, member, clock_now());

    const struct stop_action action =
        stop_on_exit(&run->rule, member->index, member_failed(member));

    if (member->workload->role == ROLE_SERVICE && member->life.counted_to_exit) {
        run->conclusion.status = status_worse(run->conclusion.status, STATUS_WORKLOAD_FAILED);
        member_warn(member, WARN_SERVICE_DIED,
                    "is a service, and ended before the run did. Check its output, and have it "
                    "stay in the foreground");
    }
    /* The window may have closed at the hint of this exit, before its status was known. */
    if (action.ending == ENDING_FAILURE && member->life.counted_to_exit &&
        (run->window.ending == ENDING_ALL_EXITED || run->window.ending == ENDING_NAMED_EXIT))
        run->window.ending = ENDING_FAILURE;
    else if (action.ending != ENDING_NONE)
        window_close(run, action.ending, clock_now());
    else if (!run_is_over(run) && !action.restart)
        warn_of_absence(run, member);

    /* What it left running would disturb its successor. */
    const bool successor = !run_is_over(run) && plan_has_successor(run->plan, member->workload);
    if (!run_is_over(run) || (member->life.counted_to_exit && !run->signalling))
        leftovers_check(run, member, successor);
    if (successor)
        kill_on_exit_fire(&member->kill_on_exit);
    if (member_failed(member))
        warn_of_full_disk(member);
    /* Once the run is over, its other processes have yet to end and report. */
    if (!run_is_over(run) || !run->plan->counting.per_process)
        launch_unequip(run, member);

    interlude_begin(run, member, action.restart);
}

void exits_on_pidfd(struct run *run, struct member *member)
{
    catch_up(run, member);
    family_check_late_wait(member, run->plan);
    member_on_detach(member, true);
    deactivate(run, member);
    move_on(run, member);
}

void exits_check_cgroups(struct run *run)
{
    /* Backwards, since one that leaves is replaced by the last. */
    for (size_t i = run->active_count; i--;)
        if (run->active[i]->cgroup.is_gone && !workload_is_child(run->active[i]->workload))
            exits_on_pidfd(run, run->active[i]);
}

static void on_false_start(struct run *run, struct member *member)
{
    struct error err;

    child_explain(member->workload, member->slot, &err);
    member_on_false_start(member, arena_strdup(&member->arena, err.message));
    run->conclusion.status = status_worse(run->conclusion.status, err.status);
    workload_add_context(member->workload, &err);
    if (run->policy->survives_false_start)
        member_warn(member, WARN_NOT_STARTED, "was not started: %s", member->history.error);
    else if (member->history.lives > 1)
        run_fail(run, &err);
    else
        run_abort(run, &err);
}

/* It died at the gate, or in the background before the others were let go. */
static void on_early_death(struct run *run, struct member *member, bool was_held)
{
    SCOPED_ARENA(scratch);
    const char *how =
        member->history.signal != UNKNOWN
            ? arena_printf(&scratch, "died of %s", signal_name(&scratch, member->history.signal))
            : arena_printf(&scratch, "exited with status %d", member->history.exit_code);
    struct error err;

    if (was_held)
        error_set(&err, STATUS_FAILED, "it %s before it was released. Try again", how);
    else if (member->workload->ready && !relay_ready(member->relay))
        error_set(&err, STATUS_FAILED,
                  "it %s before it printed '%s'. Check its output, and the text in 'ready'", how,
                  member->workload->ready);
    else
        error_set(&err, STATUS_FAILED, "it %s before the others could start. Check its output%s",
                  how,
                  member_failed(member) && member->history.exit_code
                      ? ""
                      : ", and have it stay in the foreground");
    workload_add_context(member->workload, &err);
    run_abort(run, &err);
}

/* rusage sees the work of a setuid descendant, which counters do not. */
static void check_coverage(struct run *run, struct member *member, struct usage usage)
{
    const struct meter *meter = &member->meter;

    if (member->life.counted_to_exit && meter->layout->group_count && !meter->flaw &&
        !member->client.name && !run->plan->counting.no_descendants &&
        usage.user_ns > meter->life.cpu_ns + meter->life.cpu_ns / 4 + 50 * MILLISECOND)
        member_warn(
            member, WARN_UNDERCOUNTED,
            "used far more CPU time than its counters saw, so its counts are too low. Does it "
            "start a setuid program?");
}

/* A background workload that has shown its signs may exit, and starts again. */
static bool left_unready(struct run *run, struct member *member)
{
    if (run->released_ns || run_is_over(run) || !workload_is_awaited(member->workload))
        return false;
    return (member->relay && !relay_await(member->relay)) ||
           member->workload->role == ROLE_SERVICE || !readiness_test(run, member);
}

/*
 * A signal ends a job's shell at once. The command that did its work is owed the grace time, and
 * has the rusage that belongs in the job's record.
 */
static bool awaits_its_group(const struct run *run, const struct member *member)
{
    return run->plan->queue && member->life.signalled && descendants_in_group(member->life.pid);
}

static void reap(struct run *run, struct member *member)
{
    const bool was_held = member->life.phase == PHASE_HELD;
    struct rusage rusage = {0};
    int status = 0;

    /* Until it is reaped, /proc knows it, and its ID names its group. */
    catch_up(run, member);
    if (!run_is_over(run))
        launch_take_cpu(run, member);
    family_check_late_wait(member, run->plan);
    if (run->policy->before_reaping)
        run->policy->before_reaping(run, member);
    progress_reap(member, member->life.pid, &status, &rusage);

    const bool stopping = awaits_its_group(run, member);
    if (!stopping)
        deactivate(run, member);

    const struct usage usage = member_reap(member, status, &rusage);
    if (member->life.counted_to_exit)
        leftovers_adopt(run, member);
    member->start.awaits_verify = member->history.outcome == OUTCOME_EXITED && status == 0 &&
                                  (member->life.counted_to_exit || !run_is_over(run));
    if (member->slot->failed != STEP_NONE) {
        on_false_start(run, member);
    } else if ((was_held && !member->life.signalled) || left_unready(run, member)) {
        on_early_death(run, member, was_held);
    } else if (member_failed(member)) {
        run->conclusion.status = status_worse(run->conclusion.status, STATUS_WORKLOAD_FAILED);
    } else if (member->life.whole && member->life.counted_to_exit && run->plan->stop.restart) {
        member_add_completion(&run->arena, member, usage);
        instruments_complete(run, member);
    }
    /* SIGKILL cuts a core dump short, and takes the place of the signal that caused it. */
    if (member->life.outstayed && member->history.outcome == OUTCOME_SIGNALED &&
        member->history.signal == SIGKILL)
        member_warn(
            member, WARN_UNKILLED,
            "was still dying when the grace time ended, so SIGKILL may hide the real cause. "
            "Raise --grace");
    check_coverage(run, member, usage);
    if (stopping)
        member_on_group(member, true);
    else
        move_on(run, member);
}

static void on_stop(struct run *run, struct member *member, int signal)
{
    SCOPED_ARENA(scratch);
    const char *name = signal_name(&scratch, signal);

    if ((signal == SIGTTIN || signal == SIGTTOU) && run->sink->alert)
        run->sink->alert(
            run->sink->context,
            arena_printf(&scratch,
                         "workload '%s' is stopped (%s): it tried to use the terminal, "
                         "which workloads do not get. Give it files instead ('<' FILE, "
                         "--log-base); Ctrl-C ends the run",
                         member->workload->name, name));
    if (!run_is_over(run) && !member->pause.since_ns)
        member_warn(member, WARN_SUSPENDED, "was stopped by %s; its wall time includes the stop",
                    name);
}

static struct member *member_with(const struct run *run, pid_t pid)
{
    for (size_t i = 0; i < run->active_count; i++)
        if (run->active[i]->life.pid == pid && workload_is_child(run->active[i]->workload))
            return run->active[i];
    return NULL;
}

/* When a shell is stopped, the command that did its work is left to us, with all its rusage. */
static void reap_orphan(struct run *run, pid_t pid)
{
    const pid_t group = getpgid(pid);
    struct member *owner = NULL;
    struct rusage rusage = {0};

    for (size_t i = run->started_count; !owner && i--;)
        if (run->members[i].life.pid == group && !workload_is_foreign(run->members[i].workload))
            owner = &run->members[i];
    if (owner && owner->life.phase == PHASE_RUNNING && !run_is_over(run))
        family_adopt(owner, (struct pids){&pid, 1});
    progress_reap(owner, pid, NULL, &rusage);
    descendants_forget(&run->supervisor->descendants, pid);
    if (owner)
        member_adopt_usage(owner, &rusage);
}

static void finish_stopping(struct run *run)
{
    /* Backwards, since one that leaves is replaced by the last. */
    for (size_t i = run->active_count; i--;) {
        struct member *member = run->active[i];

        if (member->life.phase == PHASE_STOPPING && !awaits_its_group(run, member)) {
            member_on_group(member, false);
            deactivate(run, member);
            move_on(run, member);
        }
    }
}

void exits_reap(struct run *run)
{
    /* A process may have left its group, of which no signal tells. */
    finish_stopping(run);

    /*
     * Bounded, so that workloads which end as fast as they start cannot keep the loop from its
     * turn.
     */
    for (size_t turns = run->active_count + 16; turns; turns--) {
        siginfo_t info = {0};

        if (waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0 || !info.si_pid)
            return;

        const pid_t pid = info.si_pid;
        struct run *keeper = run->supervisor->keeper;
        struct member *member = member_with(run, pid);
        struct member *kept = keeper ? member_with(keeper, pid) : NULL;
        if (info.si_code == CLD_STOPPED || info.si_code == CLD_TRAPPED) {
            if (member)
                on_stop(run, member, info.si_status);
            waitid(P_PID, (id_t)pid, &info, WSTOPPED | WNOHANG);
        } else if (member) {
            reap(run, member);
        } else if (kept) {
            descendants_forget(&run->supervisor->descendants, pid);
            reap(keeper, kept);
        } else {
            reap_orphan(run, pid);
            finish_stopping(run);
        }
    }
    raise(SIGCHLD);
}
