#include "run/policy.h"

#include <signal.h>
#include <sys/param.h>

#include "base/units.h"
#include "run/life/launch.h"
#include "run/state/instrument.h"
#include "run/window/other_load.h"
#include "run/window/publish.h"
#include "run/window/window.h"

static size_t all_at_once(struct run *run)
{
    return run->plan->count;
}

static struct member *restart_same(struct run *run, struct member *member, bool restart)
{
    if (!restart || run_is_over(run))
        return NULL;
    meter_retire(&member->meter);
    return member;
}

static void on_job_release(struct run *run, struct member *member)
{
    other_load_mark_job(run, member);
    if (run->plan->stop.job_timeout_ns) {
        member->due_ns = clock_now() + run->plan->stop.job_timeout_ns;
        run->due_ns[DUE_JOB] = MIN(run->due_ns[DUE_JOB], member->due_ns);
    }
}

static void end_overdue_job(struct run *run, struct member *member, int64_t now_ns)
{
    SCOPED_ARENA(scratch);
    const bool again = member->life.timed_out;

    member->due_ns = again ? NEVER : now_ns + run->plan->stop.grace_ns;
    if (!again && !process_live_thread(member->life.pid))
        return;
    member_on_timeout(member);
    kill(-member->life.pid, again ? SIGKILL : SIGTERM);
    kill(-member->life.pid, SIGCONT);
    run->conclusion.status = status_worse(run->conclusion.status, STATUS_TIMEOUT);
    member_warn(member, WARN_TIMED_OUT,
                "was stopped after %s. Raise --job-timeout, if it needs longer",
                format_duration(&scratch, (double)run->plan->stop.job_timeout_ns));
}

void policy_end_overdue_jobs(struct run *run, int64_t now_ns)
{
    run->due_ns[DUE_JOB] = NEVER;
    for (size_t i = 0; i < run->active_count; i++) {
        struct member *member = run->active[i];

        if (member->due_ns <= now_ns)
            end_overdue_job(run, member, now_ns);
        run->due_ns[DUE_JOB] = MIN(run->due_ns[DUE_JOB], member->due_ns);
    }
}

/*
 * The member that runs the next job, or NULL if there is none. Workloads each have their own, which
 * stays for the final record. The jobs of a list take turns in that of their lane, so that its
 * length costs no memory.
 */
static struct member *member_for_job(struct run *run, size_t jobs_taken, struct member *of_lane)
{
    if (run->plan->jobs.path)
        return run->sink->next_job(run->sink->context, of_lane->index) ? of_lane : NULL;
    return jobs_taken < run->plan->count ? &run->members[jobs_taken] : NULL;
}

static size_t fill_lanes(struct run *run)
{
    const size_t lanes = MIN(run->plan->cpus.lane_count, run->plan->count);
    size_t count = 0;

    for (size_t i = 0; i < lanes; i++)
        run->members[i].cpus = run->plan->cpus.lanes[i];
    while (count < lanes && member_for_job(run, count, &run->members[count]))
        count++;
    /* With nothing left to run, the window closes as soon as it has opened. */
    if (!count)
        run->due_ns[DUE_OVERTIME] = clock_now();
    return count;
}

static struct member *next_job(struct run *run, struct member *member, IGNORED bool restart)
{
    launch_finish_output(run, member);
    publish_job(run, member);
    relay_free(member->relay);
    member->relay = NULL;

    struct member *next = run_is_over(run) ? NULL : member_for_job(run, run->started_count, member);
    if (next == member) {
        instruments_forget(run, member);
        member_renew(member, run->plan);
    } else if (next) {
        next->cpus = member->cpus;
        run->started_count++;
    } else if (run->plan->jobs.path && !run->active_count) {
        /* The stop rule cannot count the jobs of a list. */
        window_close(run, ENDING_ALL_EXITED, clock_now());
    }
    return next;
}

const struct policy *policy_of(const struct plan *plan)
{
    static const struct policy together = {all_at_once, .successor = restart_same};
    static const struct policy queue = {fill_lanes, on_job_release, other_load_measure_job,
                                        next_job, true};

    return plan->queue ? &queue : &together;
}
