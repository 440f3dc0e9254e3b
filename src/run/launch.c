#include "run/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/affinity.h"
#include "perf/lifeline.h"
#include "run/budget.h"
#include "run/child.h"
#include "run/crowding.h"
#include "run/leftovers.h"
#include "run/watch.h"
#include "run/window.h"

bool launch_tie_lifeline(struct run *run, struct member *member, pid_t tid)
{
    if (!lifeline_open(&member->lifeline, tid))
        return false;
    if (!poller_add(run->supervisor, member->lifeline.fd, SOURCE_LIFELINE, member))
        ring_close(&member->lifeline);
    return member->lifeline.page != NULL;
}

void launch_cut_lifeline(struct run *run, struct member *member)
{
    poller_remove(run->supervisor, member->lifeline.fd);
    ring_close(&member->lifeline);
}

void launch_unequip(struct run *run, struct member *member)
{
    launch_cut_lifeline(run, member);
    poller_remove(run->supervisor, member->pidfd);
    fd_close(&member->pidfd);
    if (member->census)
        poller_remove(run->supervisor, census_fd(member->census));
    census_close(member->census);
    member->census = NULL;
    if (member->stints)
        poller_remove(run->supervisor, stints_fd(member->stints));
    stints_close(member->stints);
    member->stints = NULL;
    presence_close(&member->presence);
    sampler_close(member->sampler);
    member->sampler = NULL;
    meter_detach(&member->meter);
}

static bool out_of_descriptors(struct error *err)
{
    return FAIL(err, STATUS_FAILED,
                "cannot watch over the workloads: %s. Raise the limit on open files (ulimit -Hn), "
                "or run fewer at once",
                strerror(errno));
}

static const struct layout *layout_on(struct run *run, const struct member *member,
                                      struct cpuset cpus, struct error *err)
{
    const struct layout_request request =
        layouts_request(run->plan, member->workload->events, cpus);
    const struct layout *layout = layouts_find(&run->supervisor->layouts, &request, err);

    if (!layout && member->workload->events.at != run->plan->events.at)
        workload_blame(member->workload, err);
    if (layout)
        warnings_merge(&run->arena, &run->warnings, layout->notes);
    return layout;
}

static bool give_meter(struct run *run, struct member *member, struct error *err)
{
    const struct layout *layout = layout_on(run, member, member->cpus, err);

    if (!layout)
        return false;
    if (layout != member->meter.layout)
        meter_init(&run->arena, &member->meter, layout);
    return budget_prepare(run->plan, member, err);
}

static bool fork_child(struct run *run, struct member *member, int arrival, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct child child = {
        .caller = run->supervisor->caller,
        .plan = run->plan,
        .workload = member->workload,
        .cpus = member->cpus,
        .gate = run->gate,
        .berth = member->berth,
        .relays = member->relay ? relay_inlets(member->relay) : NULL,
        .arrival = arrival,
        .mark = leftovers_mark(&scratch, run, member),
    };
    const pid_t pid = child_start(&child, err);

    if (pid < 0)
        return false;
    member->pid = pid;
    member->phase = PHASE_HELD;
    member->exec_ns = member->began_ns = UNKNOWN;
    member->whole = member->counted_to_exit = member->lifeline_moved = false;
    member->childless = member->located = false;
    run->active[run->active_count++] = member;
    return true;
}

static bool open_counters(struct run *run, struct member *member, struct error *err)
{
    const struct plan *plan = run->plan;
    const struct counting counting = {
        .from_exec = true, .descendants = !plan->no_descendants, .per_task = plan->per_process};

    if (!plan->per_process)
        return meter_attach(&member->meter, THREAD_TARGET(member->pid), counting, err);
    if (!meter_attach_by_cpu(&member->meter, member->pid, member->cpus, counting, err))
        return false;
    if (!counters_are_steady(member->meter.anywhere))
        run_warn(run, WARN_MISATTRIBUTED,
                 "with --per-process, this kernel can miscount a workload that is read while "
                 "several of its processes run. Trust only the totals of those that exit, or "
                 "use Linux 6.12 or later");
    member->census =
        census_open(member->meter.layout, member->meter.counters, member->pid, member->cpus, err);
    return member->census &&
           (poller_add(run->supervisor, census_fd(member->census), SOURCE_CENSUS, member) ||
            out_of_descriptors(err));
}

static bool open_samplers(struct run *run, struct member *member, struct error *err)
{
    struct recorder *recorder = run->sink->recorder;

    if (recorder &&
        !(member->sampler = sampler_open(recorder, member->index, (struct pids){&member->pid, 1},
                                         member->cpus, err)))
        return false;
    if (!run->plan->per_switch)
        return true;
    member->stints = stints_open(member->meter.layout, member->pid, member->cpus,
                                 !run->plan->no_descendants, err);
    return member->stints &&
           (poller_add(run->supervisor, stints_fd(member->stints), SOURCE_STINTS, member) ||
            out_of_descriptors(err));
}

static bool equip(struct run *run, struct member *member, struct error *err)
{
    const bool ok = (tether_tie(&member->tether, member->pid) || out_of_descriptors(err)) &&
                    open_counters(run, member, err) && open_samplers(run, member, err);

    /* Nothing opens on a child that has already given up, and its own reason is the real one. */
    if (!ok)
        return member->berth->failed != STEP_NONE;
    const bool tied = launch_tie_lifeline(run, member, member->pid);
    if (!tied && errno == EPERM && member->meter.layout->group_count)
        run_warn(run, WARN_LATE_EXIT,
                 "locked memory ran out, so some exits are seen late, and wall times may be too "
                 "long. Raise ulimit -l");
    if (!tied && member->workload->privileged)
        member->meter.flaw = FLAW_DROPPED_AT_EXEC;
    if (!member->census && member->meter.layout->group_count &&
        member->cpus.count < run->supervisor->online_count)
        presence_open(&member->presence, member->pid, member->cpus, !run->plan->no_descendants);
    return true;
}

static void admit(struct run *run, struct member *member, bool meets)
{
    member->phase = PHASE_RUNNING;
    member->outcome = OUTCOME_RUNNING;
    member->exit_code = member->signal = UNKNOWN;
    member->whole = run->window.opened_ns != 0;
    run->rule.warming[member->index] = run->plan->restart && !member->whole;
    member->lives++;
    if (member->whole && !member->meter.sealed)
        sampler_open_window(member->sampler, run->window.opened_ns);
    if (run->plan->queue)
        crowding_mark_job(run, member);
    gate_admit(run->gate, member->berth, meets);
}

void launch_now(struct run *run, struct member *member)
{
    struct error err;

    if (give_meter(run, member, &err) && fork_child(run, member, -1, &err) &&
        equip(run, member, &err)) {
        admit(run, member, false);
        gate_release(run->gate);
    } else {
        workload_blame(member->workload, &err);
        run_fail(run, &err);
    }
}

static bool check_events(struct run *run, struct error *err)
{
    const struct plan *plan = run->plan;

    for (struct member *member = run->members; member < run->members + plan->count; member++) {
        for (size_t lane = 1; lane < plan->lane_count; lane++)
            if (!layout_on(run, member, plan->lanes[lane], err))
                return false;
        if (!give_meter(run, member, err))
            return false;
    }
    return (!plan->per_process || census_check_kernel(err)) &&
           system_open(&run->arena, &run->system, &run->supervisor->layouts, err);
}

static void step_aside(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct plan *plan = run->plan;
    struct cpuset taken = {0};

    cpuset_merge(&scratch, &taken, plan->reserved);
    for (size_t i = 0; i < plan->lane_count; i++)
        cpuset_merge(&scratch, &taken, plan->lanes[i]);
    for (size_t i = 0; i < plan->count; i++)
        cpuset_merge(&scratch, &taken, plan->workloads[i].cpus);

    const struct cpuset vacant = cpuset_without(&scratch, plan->allowed, taken);
    run->has_own_cpu = vacant.count > 0;
    if (vacant.count && vacant.count < plan->allowed.count)
        affinity_set(vacant);
}

static bool fork_all(struct run *run, int arrival, struct error *err)
{
    const struct plan *plan = run->plan;

    run->next_job = plan->queue ? MIN(plan->lane_count, plan->count) : plan->count;
    for (struct member *member = run->members; member < run->members + run->next_job; member++) {
        const struct workload *workload = member->workload;

        if (plan->queue)
            member->cpus = plan->lanes[member->index];
        if (workload->attached)
            continue;
        if (!give_meter(run, member, err) ||
            (workload->ready && !(member->relay = relay_start(plan, workload, err))) ||
            !fork_child(run, member, arrival, err))
            return workload_blame(workload, err);
    }
    return true;
}

/* Every fork comes before any counter, so that no child has to copy and close them all. */
static bool fork_and_gather(struct run *run, struct error *err)
{
    int arrival[2];
    int launched[2];
    char unused;

    if (pipe2(launched, O_CLOEXEC) != 0)
        return out_of_descriptors(err);
    run->launched = launched[0];

    IGNORED SCOPED_FD until_exec = launched[1];
    if (pipe2(arrival, O_CLOEXEC) != 0)
        return out_of_descriptors(err);

    SCOPED_FD arrived = arrival[0];
    const bool ok = fork_all(run, arrival[1], err);
    close(arrival[1]);
    while (ok && read(arrived, &unused, 1) < 0 && errno == EINTR)
        continue;
    return ok;
}

bool launch_prepare(struct run *run, struct error *err)
{
    if (!check_events(run, err) || !fork_and_gather(run, err))
        return false;
    for (struct member *member = run->members; member < run->members + run->next_job; member++) {
        const struct workload *workload = member->workload;

        if (!(workload->attached ? watch_start(run, member, err) : equip(run, member, err)))
            return workload_blame(workload, err);
        if (member->berth->failed != STEP_NONE && !run->plan->queue) {
            child_explain(workload, member->berth, err);
            return workload_blame(workload, err);
        }
    }
    if (run->sink->recorder && run->system.count &&
        !(run->system_sampler =
              sampler_open(run->sink->recorder, run->plan->count, (struct pids){&(pid_t){-1}, 1},
                           run->plan->system_cpus, err)))
        return FAIL_WITHIN(err, "--system");
    step_aside(run);
    caller_outrank(run->supervisor->caller);
    return true;
}

/* The CPUs that more than one workload may use. To spin there would hold another up. */
static struct cpuset contested_cpus(struct arena *arena, const struct run *run)
{
    struct cpuset once = {0};
    struct cpuset twice = {0};

    for (size_t i = 0; i < run->active_count; i++) {
        const struct member *member = run->active[i];

        for (size_t c = 0; member->phase == PHASE_HELD && c < member->cpus.count; c++)
            cpuset_add(arena, cpuset_has(once, member->cpus.at[c]) ? &twice : &once,
                       member->cpus.at[c]);
    }
    return twice;
}

static void release_everyone(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct cpuset contested = contested_cpus(&scratch, run);

    run->due_ns[DUE_READY] = NEVER;
    window_release(run);
    for (size_t i = 0; i < run->active_count; i++) {
        struct member *member = run->active[i];

        if (member->phase == PHASE_HELD)
            admit(run, member,
                  member->berth->failed == STEP_NONE && !cpuset_overlaps(member->cpus, contested));
    }
    gate_release(run->gate);
}

void launch_when_ready(struct run *run)
{
    if (run->released_ns || run_is_over(run))
        return;
    for (size_t i = 0; i < run->plan->count; i++)
        if (run->members[i].relay && !relay_ready(run->members[i].relay))
            return;
    release_everyone(run);
}

void launch_begin(struct run *run)
{
    const int64_t now_ns = clock_now();

    if (run->plan->timeout_ns)
        run->due_ns[DUE_TIMEOUT] = now_ns + run->plan->timeout_ns;
    for (size_t i = 0; i < run->active_count; i++) {
        if (run->active[i]->relay) {
            run->due_ns[DUE_READY] = now_ns + run->plan->ready_timeout_ns;
            admit(run, run->active[i], false);
        }
    }
    if (run->due_ns[DUE_READY] != NEVER)
        gate_release(run->gate);
    else
        release_everyone(run);
}
