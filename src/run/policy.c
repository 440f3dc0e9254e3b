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

static size_t one_for_each_lane(struct run *run)
{
    const size_t count = MIN(run->plan->cpus.lane_count, run->plan->count);

    for (size_t i = 0; i < count; i++)
        run->members[i].cpus = run->plan->cpus.lanes[i];
    return count;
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

static void finish_job(struct run *run, struct member *member)
{
    launch_finish_output(run, member);
    publish_job(run, member);
    relay_free(member->relay);
    member->relay = NULL;
}

static struct member *next_job(struct run *run, struct member *member, IGNORED bool restart)
{
    finish_job(run, member);
    if (run->started_count == run->plan->count || run_is_over(run))
        return NULL;
    run->members[run->started_count].cpus = member->cpus;
    return &run->members[run->started_count++];
}

/* A list has one member for each lane, which takes job after job. So its length costs no memory. */
static size_t first_of_list(struct run *run)
{
    const size_t lanes = one_for_each_lane(run);
    size_t count = 0;

    while (count < lanes && run->sink->next_job(run->sink->context, count))
        count++;
    /* With nothing left to run, the window closes as soon as it has opened. */
    if (!count)
        run->due_ns[DUE_OVERTIME] = clock_now();
    return count;
}

static struct member *next_of_list(struct run *run, struct member *member, IGNORED bool restart)
{
    finish_job(run, member);
    if (run_is_over(run) || !run->sink->next_job(run->sink->context, member->index)) {
        if (!run->active_count)
            window_close(run, ENDING_ALL_EXITED, clock_now());
        return NULL;
    }
    instruments_forget(run, member);
    member_renew(member, run->plan);
    return member;
}

const struct policy *policy_of(const struct plan *plan)
{
    static const struct policy together = {all_at_once, .successor = restart_same};
    static const struct policy queue = {one_for_each_lane, on_job_release, other_load_measure_job,
                                        next_job, true};
    static const struct policy list = {first_of_list, on_job_release, other_load_measure_job,
                                       next_of_list, true};

    return plan->jobs.path ? &list : plan->queue ? &queue : &together;
}
