#include "run/life/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/affinity.h"
#include "run/hooks/surroundings.h"
#include "run/instruments/container.h"
#include "run/instruments/controls.h"
#include "run/life/attach.h"
#include "run/life/exit_signs.h"
#include "run/life/pausing.h"
#include "run/life/readiness.h"
#include "run/life/tracking.h"
#include "run/process/child.h"
#include "run/state/instrument.h"
#include "run/window/budget.h"
#include "run/window/window.h"
#include "sampling/exit_watch.h"
#include "sampling/per_process.h"

#define READY_TEST_PERIOD (10 * MILLISECOND)

void launch_unequip(struct run *run, struct member *member)
{
    exit_signs_close(run, member);
    instruments_close(run, member);
    tracking_end(run, member);
    cgroup_watch_close(&member->cgroup);
}

void launch_finish_output(struct run *run, struct member *member)
{
    if (!relay_finish(member->relay))
        run_warn(run, WARN_OUTPUT_LOST, "some output of '%s' could not be passed on",
                 member->workload->name);
}

static const struct layout *layout_on(struct run *run, const struct member *member,
                                      struct cpuset cpus, struct error *err)
{
    const struct layout_request request =
        layouts_request(run->plan, member->workload->events, cpus);
    const struct layout *layout = layouts_find(&run->supervisor->layouts, &request, err);

    if (!layout && member->workload->events.at != run->plan->counting.events.at)
        workload_add_context(member->workload, err);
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

/* The hooks may have removed its logs since the last start. */
static bool connect_relay(const struct run *run, struct member *member,
                          const struct workload *workload, struct error *err)
{
    if (!workload->ready && !workload->metrics.count)
        return true;
    if (member->relay)
        return !member->interlude.had_helper || relay_reopen(member->relay, workload, err);
    member->relay = relay_start(run->plan, workload, err);
    return member->relay != NULL;
}

/* Each part of the path that a slash ends, after its first `known` bytes. */
static void make_folders(char *path, size_t known)
{
    for (char *slash = strchr(path + known + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool fork_child(struct run *run, struct member *member, int arrival, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct workload workload = surroundings_workload(&scratch, member);

    workload.argv = container_prepare(&scratch, run, member);
    /* Unless `prepare` has made it. */
    if (path_in_scratch(member->workload->dir))
        make_folders(arena_concat(&scratch, workload.dir, "/"), strlen(member->start.scratch));
    if (!connect_relay(run, member, &workload, err))
        return false;

    const struct child child = {
        .caller = run->supervisor->caller,
        .plan = run->plan,
        .workload = &workload,
        .cpus = member->cpus,
        .gate = run->gate,
        .slot = member->slot,
        .relays = member->relay ? relay_inlets(member->relay) : NULL,
        .arrival = arrival,
        .variables = surroundings_variables(&scratch, run, member),
    };
    const pid_t pid = child_start(&child, err);

    if (pid < 0)
        return false;
    member_on_process(member, pid);
    run->active[run->active_count++] = member;
    return true;
}

static bool equip(struct run *run, struct member *member, struct error *err)
{
    const bool ok = (kill_on_exit_arm(&member->kill_on_exit, -member->life.pid, SIGKILL) ||
                     run_out_of_descriptors(err)) &&
                    instruments_open(run, member, err);

    /* Nothing opens on a child that has already given up, and its own reason is the real one. */
    if (!ok)
        return member->slot->failed != STEP_NONE;
    const bool tied = exit_signs_watch(run, member, member->life.pid);
    if (!tied && errno == EPERM && member->meter.layout->group_count)
        run_warn(run, WARN_LATE_EXIT,
                 "locked memory ran out, so some exits are seen late, and wall times may be too "
                 "long. Raise ulimit -l");
    if (!tied && member->workload->privileged && !member->client.name)
        member->meter.flaw = FLAW_DROPPED_AT_EXEC;
    if (member->client.name && !member->client.runtime)
        member->meter.flaw = FLAW_ELSEWHERE;
    return true;
}

static void admit(struct run *run, struct member *member, bool meets)
{
    member_on_release(member, run->window.opened_ns);
    tracking_begin(run, member);
    run->rule.warming[member->index] = run->plan->stop.restart && !member->life.whole;
    if (member->life.whole && !member->meter.sealed)
        instruments_start(run, member, clock_now());
    if (run->policy->on_release)
        run->policy->on_release(run, member);
    gate_admit(run->gate, member->slot, meets);
}

void launch_take_cpu(const struct run *run, const struct member *member)
{
    if (!run->has_own_cpu && plan_has_successor(run->plan, member->workload))
        affinity_set(member->cpus);
}

void launch_now(struct run *run, struct member *member)
{
    struct error err;

    if (give_meter(run, member, &err) && fork_child(run, member, -1, &err) &&
        equip(run, member, &err)) {
        admit(run, member, false);
        pausing_catch_up(member);
        gate_release(run->gate);
    } else {
        workload_add_context(member->workload, &err);
        run_fail(run, &err);
    }
}

static bool check_events(struct run *run, struct error *err)
{
    const struct plan *plan = run->plan;

    for (struct member *member = run->members; member < run->members + plan->count; member++) {
        for (size_t lane = 1; lane < plan->cpus.lane_count; lane++)
            if (!layout_on(run, member, plan->cpus.lanes[lane], err))
                return false;
        if (!give_meter(run, member, err))
            return false;
    }
    return (!plan->counting.per_process || per_process_check_kernel(err)) &&
           system_open(&run->arena, &run->system, &run->supervisor->layouts, err);
}

static void step_aside(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct plan *plan = run->plan;
    struct cpuset taken = {0};

    cpuset_merge(&scratch, &taken, plan->cpus.reserved);
    for (size_t i = 0; i < plan->cpus.lane_count; i++)
        cpuset_merge(&scratch, &taken, plan->cpus.lanes[i]);
    for (size_t i = 0; i < plan->count; i++)
        cpuset_merge(&scratch, &taken, plan->workloads[i].cpus);

    const struct cpuset vacant = cpuset_without(&scratch, plan->cpus.allowed, taken);
    run->has_own_cpu = vacant.count > 0;
    if (vacant.count && vacant.count < plan->cpus.allowed.count)
        affinity_set(vacant);
}

static bool fork_all(struct run *run, int arrival, struct error *err)
{
    for (struct member *member = run->members; member < run->members + run->started_count;
         member++) {
        const struct workload *workload = member->workload;

        if (!workload_is_child(workload))
            continue;
        if (!give_meter(run, member, err) || !readiness_check_port(workload, err) ||
            !fork_child(run, member, arrival, err))
            return workload_add_context(workload, err);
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
        return run_out_of_descriptors(err);
    run->launched = launched[0];

    IGNORED SCOPED_FD until_exec = launched[1];
    if (pipe2(arrival, O_CLOEXEC) != 0)
        return run_out_of_descriptors(err);

    SCOPED_FD arrived = arrival[0];
    const bool ok = fork_all(run, arrival[1], err);
    close(arrival[1]);
    while (ok && read(arrived, &unused, 1) < 0 && errno == EINTR)
        continue;
    return ok;
}

bool launch_prepare(struct run *run, struct error *err)
{
    if (!check_events(run, err) || !controls_begin(run, err))
        return false;
    run->started_count = run->policy->starters(run);
    if (!surroundings_prepare(run, err) || !fork_and_gather(run, err))
        return false;
    for (struct member *member = run->members; member < run->members + run->started_count;
         member++) {
        const struct workload *workload = member->workload;

        if (!(!workload_is_child(workload) ? attach_start(run, member, err)
                                           : equip(run, member, err)))
            return workload_add_context(workload, err);
        if (member->slot->failed != STEP_NONE && !run->policy->survives_false_start) {
            child_explain(workload, member->slot, err);
            return workload_add_context(workload, err);
        }
    }
    if (run->sink->recorder && run->system.count &&
        !(run->system_sampler =
              sampler_open(run->sink->recorder, run->plan->count, (struct pids){&(pid_t){-1}, 1},
                           run->plan->system.cpus, err)))
        return FAIL_WITHIN(err, "--system");
    step_aside(run);
    caller_outrank(run->supervisor->caller, controls_top_priority(run->plan));
    return true;
}

/* The CPUs that more than one workload may use. To spin there would hold another up. */
static struct cpuset contested_cpus(struct arena *arena, const struct run *run)
{
    struct cpuset once = {0};
    struct cpuset twice = {0};

    for (size_t i = 0; i < run->active_count; i++) {
        const struct member *member = run->active[i];

        if (member->life.phase != PHASE_HELD)
            continue;
        for (size_t c = 0; c < member->cpus.count; c++)
            cpuset_add(arena, cpuset_has(once, member->cpus.at[c]) ? &twice : &once,
                       member->cpus.at[c]);
    }
    return twice;
}

static void release_everyone(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct cpuset contested = contested_cpus(&scratch, run);

    run->due_ns[DUE_READY] = run->due_ns[DUE_READY_TEST] = NEVER;
    window_release(run);
    for (size_t i = 0; i < run->active_count; i++) {
        struct member *member = run->active[i];

        if (member->life.phase == PHASE_HELD)
            admit(run, member,
                  member->slot->failed == STEP_NONE && !cpuset_overlaps(member->cpus, contested));
    }
    gate_release(run->gate);
}

static bool is_unready(struct run *run, struct member *member)
{
    return workload_is_awaited(member->workload) && member->life.phase != PHASE_HELD &&
           !readiness_test(run, member);
}

/* The next service, since one may need another; or else all others that are awaited. */
static bool release_awaited(struct run *run)
{
    struct member *const end = run->members + run->started_count;
    struct member *member = run->members;
    bool any = false;

    while (member < end &&
           !(member->workload->role == ROLE_SERVICE && member->life.phase == PHASE_HELD))
        member++;
    for (struct member *m = run->members; m < end; m++) {
        if (member < end ? m == member
                         : workload_is_awaited(m->workload) && m->life.phase == PHASE_HELD) {
            admit(run, m, false);
            any = true;
        }
    }
    if (any) {
        run->due_ns[DUE_READY] = clock_now() + run->plan->stop.ready_timeout_ns;
        gate_release(run->gate);
    }
    return any;
}

void launch_when_ready(struct run *run)
{
    bool waits = false;

    if (run->released_ns || run_is_over(run))
        return;
    for (size_t i = 0; i < run->started_count && !waits; i++)
        waits = is_unready(run, &run->members[i]);
    if (waits || release_awaited(run))
        run->due_ns[DUE_READY_TEST] = clock_now() + READY_TEST_PERIOD;
    else
        release_everyone(run);
}

void launch_begin(struct run *run)
{
    const int64_t now_ns = clock_now();

    if (run->plan->stop.timeout_ns)
        run->due_ns[DUE_TIMEOUT] = now_ns + run->plan->stop.timeout_ns;
    run->due_ns[DUE_READY] = now_ns + run->plan->stop.ready_timeout_ns;

    launch_when_ready(run);
}
