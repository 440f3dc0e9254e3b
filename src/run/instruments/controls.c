#include "run/instruments/controls.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "isolation/page_cache.h"
#include "isolation/resctrl.h"
#include "isolation/scheduling.h"
#include "run/hooks/surroundings.h"
#include "run/instruments/container.h"

uint32_t controls_top_priority(const struct plan *plan)
{
    uint32_t top = 0;

    for (size_t i = 0; i < plan->count; i++)
        top = MAX(top, plan->workloads[i].controls.scheduling.priority);
    return top;
}

/*
 * A workload takes these just before its exec, when the others have begun. So a child tries first.
 */
static bool try_scheduling(struct scheduling wanted, struct error *err)
{
    struct scheduling above = wanted;
    const pid_t pid = fork();
    int status = 0;

    above.priority += wanted.priority > 0;
    if (pid == 0)
        _exit(scheduling_apply(above) ? 0 : errno);
    if (pid < 0 || waitpid(pid, &status, 0) != pid)
        return scheduling_refused(wanted, errno, err);
    return !status ||
           scheduling_refused(wanted, WIFEXITED(status) ? WEXITSTATUS(status) : EINTR, err);
}

/* A workload inherits perfgroup's class, unless it has one of its own. */
static bool check_binding(const struct run *run, const struct controls *controls, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct stop_rules *stop = &run->plan->stop;
    const int64_t settling_ns = controls->partition.bandwidth_bytes > 0 ? resctrl_settling_ns() : 0;

    if (limits_bind_cpu(controls->limits) &&
        (controls->scheduling.sched ? controls->scheduling.priority
                                    : run->supervisor->caller->schedule.priority))
        return FAIL(err, STATUS_FAILED, "'%s' does not bind real-time tasks, and %s",
                    controls->limits.cpu_max > 0 ? "cpu_max" : "cpu_weight",
                    controls->scheduling.sched
                        ? "its 'sched' makes it one. Leave one out"
                        : "it would be one, as perfgroup is. Give it sched = \"other\"");
    return !stop->duration_ns || stop->delay_ns >= settling_ns ||
           stop->duration_ns >= 10 * settling_ns ||
           FAIL(err, STATUS_FAILED,
                "under mba_MBps the kernel takes up to %s to reach a 'memory_bandwidth'. Add that "
                "as --delay; or mount resctrl without the option, and give a share",
                format_duration(&scratch, (double)settling_ns));
}

/* A weight is relative to those of other groups, so with one, all workloads get a group. */
static bool make_groups(struct run *run, struct member *member, bool has_weights, struct error *err)
{
    const struct controls *controls = &member->workload->controls;
    struct controlled *own = &run->controlled[member->index];

    if (!workload_is_child(member->workload))
        return true;
    if (scheduling_is_set(controls->scheduling) && !try_scheduling(controls->scheduling, err))
        return false;
    scheduling_describe(&run->arena, controls->scheduling, &own->applied);
    if ((limits_are_set(controls->limits) || has_weights) &&
        !cgroup_make(&run->arena, &run->supervisor->cgroups, controls->limits, &own->cgroup,
                     &own->applied, err))
        return false;
    if (partition_is_set(controls->partition) &&
        !resctrl_make(&run->arena, controls->partition, member->cpus, &own->resctrl, &own->applied,
                      err))
        return false;
    if (controls->partition.ways && resctrl_default_overlaps(controls->partition.ways))
        member_warn(member, WARN_WAYS_SHARED,
                    "shares its cache ways with resctrl's default group, which perfgroup does not "
                    "change. So every process without 'cache_ways' may fill them too");
    return true;
}

/* For all workloads at once, so that their groups lie side by side. */
static bool open_parent(struct run *run, struct error *err)
{
    struct supervisor *supervisor = run->supervisor;
    const struct workload *limited = NULL;
    struct strings controllers = {0};

    if (run->plan->meets_weights)
        strings_add(&run->arena, &controllers, "cpu");
    FOR_EACH_WORKLOAD (w, run->plan) {
        limited = !limited && limits_are_set(w->controls.limits) ? w : limited;
        cgroup_add_controllers(&run->arena, w->controls.limits, &controllers);
    }
    return !controllers.count ||
           cgroup_parent_open(&supervisor->arena, controllers, &supervisor->cgroups, err) ||
           workload_add_context(limited ? limited : run->plan->workloads, err);
}

bool controls_begin(struct run *run, struct error *err)
{
    const struct plan *plan = run->plan;
    const bool has_weights = plan_has_weights(plan);
    bool any = has_weights;

    FOR_EACH_WORKLOAD (w, plan) {
        if (!container_check(plan, w, err) || !check_binding(run, &w->controls, err))
            return workload_add_context(w, err);
        any |= controls_are_set(&w->controls);
    }
    if (!any)
        return true;
    run->controlled = NEW_ARRAY(&run->arena, struct controlled, plan->count);
    if (!open_parent(run, err))
        return false;
    for (size_t i = 0; i < plan->count; i++)
        if (!make_groups(run, &run->members[i], has_weights, err))
            return workload_add_context(&plan->workloads[i], err);
    return true;
}

const struct controlled *controls_of(const struct run *run, const struct member *member)
{
    static const struct controlled nothing;
    const struct member *kept = run_kept_member(run, member);
    const struct controlled *all = kept ? run->supervisor->keeper->controlled : run->controlled;

    return all ? &all[kept ? kept->index : member->index] : &nothing;
}

void controls_end(struct run *run)
{
    bool removed = true;

    if (!run->controlled)
        return;
    for (size_t i = 0; i < run->plan->count; i++) {
        removed &= cgroup_remove(&run->controlled[i].cgroup);
        removed &= resctrl_remove(&run->controlled[i].resctrl);
        page_cache_restore(run->controlled[i].charged_files);
    }
    if (!removed)
        run_warn(run, WARN_UNKILLED,
                 "a group named perfgroup-%d-* could not be removed. The next run with such a "
                 "control tries again",
                 getpid());
}

static bool is_wanted(const struct run *run, IGNORED const struct member *member)
{
    return run->controlled;
}

static void charge_files(struct run *run, struct member *member, struct controlled *own)
{
    const struct limits limits = member->workload->controls.limits;
    const struct workload workload = surroundings_workload(&run->arena, member);
    const uint64_t limit = MIN(limits.memory_max ? limits.memory_max : UINT64_MAX,
                               limits.memory_high ? limits.memory_high : UINT64_MAX);

    own->charged_files = page_cache_files(&run->arena, &workload);

    const char *stuck = page_cache_charge(own->charged_files, &own->cgroup, limit);
    if (stuck)
        member_warn(member, WARN_NO_EFFECT,
                    "reads '%s', which lies in memory and counts against whoever wrote it, so its "
                    "limit on memory misses that. Put it on a disk",
                    stuck);
}

static bool join(struct probe p, struct error *err)
{
    struct controlled *own = &p.run->controlled[p.member->index];

    if (own->cgroup.path && !cgroup_join(&own->cgroup, p.member->life.pid, err))
        return false;
    if (own->cgroup.path && limits_bind_memory(p.member->workload->controls.limits) &&
        !p.member->history.lives)
        charge_files(p.run, p.member, own);
    return !own->resctrl.path || resctrl_join(&own->resctrl, p.member->life.pid, err);
}

static void report(struct probe p, IGNORED struct arena *arena, struct workload_record *w,
                   IGNORED struct warnings *warnings)
{
    w->controls = controls_of(p.run, p.member)->applied;
}

const struct instrument controls_instrument = {0, is_wanted, join, .report = report};
