#include "run/instruments/effect.h"

#include <unistd.h>

#include "base/units.h"
#include "isolation/resctrl.h"
#include "isolation/scheduling.h"
#include "run/instruments/controls.h"
#include "run/state/family.h"

static bool is_wanted(const struct run *run, const struct member *member)
{
    const struct controls *controls = &member->workload->controls;

    return run->controlled &&
           (scheduling_relies_on_nice(controls->scheduling) || limits_bind_cpu(controls->limits) ||
            controls->partition.bandwidth_bytes > 0);
}

/* How the scheduler was seen to treat the processes of one workload. */
struct standing {
    struct strings groups; /* within which it weighs them */
    bool is_real_time;     /* in some thread */
};

struct state {
    struct standing *of_all; /* as seen from this workload's first life, for each member */
};

static bool open_state(struct probe p, IGNORED struct error *err)
{
    struct state *state = p.state;

    if (!state->of_all)
        state->of_all = NEW_ARRAY(&p.run->arena, struct standing, p.run->plan->count);
    return true;
}

static bool has_real_time_thread(pid_t pid)
{
    SCOPED_ARENA(scratch);
    const struct pids tids = process_threads(&scratch, pid);
    struct process thread;

    for (size_t i = 0; i < tids.count; i++)
        if (process_read_thread(pid, tids.at[i], &thread) && thread.real_time)
            return true;
    return false;
}

/* cgroup v1 puts a process that is exiting into its root, so such a one says nothing of that. */
static void observe(struct arena *arena, const struct member *member, struct standing *standing)
{
    SCOPED_ARENA(scratch);
    const struct pids family = family_processes(&scratch, member);

    for (size_t i = 0; i < family.count; i++) {
        const char *group = scheduling_group(&scratch, family.at[i]);
        const bool is_in_v2 = !cgroup_of(&scratch, family.at[i], "cpu");

        if (process_live_thread(family.at[i]) ||
            (is_in_v2 && family.at[i] == member->life.pid && workload_is_child(member->workload)))
            strings_include(arena, &standing->groups, group);
        standing->is_real_time |= has_real_time_thread(family.at[i]);
    }
}

static void observe_all(struct probe p, IGNORED int64_t at_ns)
{
    const struct state *state = p.state;

    if (p.member->history.lives != 1)
        return;
    for (size_t i = 0; i < p.run->active_count; i++) {
        const struct member *each = p.run->active[i];

        if (each == p.member ||
            (!p.run->plan->queue && cpuset_overlaps(each->cpus, p.member->cpus)))
            observe(&p.run->arena, each, &state->of_all[each->index]);
    }
}

/* One that was never seen alive stayed where it was put. */
static struct strings groups_of(struct arena *arena, struct probe p, const struct member *member)
{
    const char *own = scheduling_group_around(arena, controls_of(p.run, member)->cgroup.path);
    struct strings groups = ((const struct state *)p.state)->of_all[member->index].groups;

    if (!groups.count)
        strings_add(arena, &groups, own ? own : scheduling_group(arena, getpid()));
    return groups;
}

/* Why its nice value, class or weight does nothing for the other workload; or NULL. */
static const char *obstacle(struct arena *arena, struct probe p, const struct member *other)
{
    const struct controls *controls = &p.member->workload->controls;
    const struct strings own = groups_of(arena, p, p.member);
    const struct strings theirs = groups_of(arena, p, other);
    const char *parent = p.run->supervisor->cgroups.path;
    const char *name = other->workload->name;

    if (scheduling_relies_on_nice(controls->scheduling) &&
        (own.count > 1 || theirs.count > 1 || !same(own.at[0], theirs.at[0])))
        return arena_printf(arena,
                            "has processes in another autogroup or cgroup than '%s', and 'nice' "
                            "and 'sched' only order those within one. Use 'cpu_max'",
                            name);
    if (!controls->limits.cpu_weight)
        return NULL;
    if (((const struct state *)p.state)->of_all[other->index].is_real_time)
        return arena_printf(arena,
                            "has a 'cpu_weight', which counts for nothing against the real-time "
                            "tasks of '%s'",
                            name);
    if (!cgroup_is_root(parent) && !same(theirs.at[0], parent) &&
        !after_prefix(theirs.at[0], arena_concat(arena, parent, "/")))
        return arena_printf(arena,
                            "has a 'cpu_weight' within the cgroup '%s', and '%s' runs outside "
                            "that. Use 'cpu_max'",
                            parent, name);
    return NULL;
}

static void judge_neighbours(struct probe p, struct arena *arena, struct warnings *warnings)
{
    const char *name = p.member->workload->name;
    bool shares = false;

    for (const struct member *other = p.run->members; other < p.run->members + p.run->plan->count;
         other++) {
        if (other == p.member || !cpuset_overlaps(other->cpus, p.member->cpus))
            continue;

        const char *text = obstacle(arena, p, other);
        shares = true;
        if (text)
            warnings_add_about(arena, warnings, WARN_NO_EFFECT, name, "%s", text);
    }
    if (!shares && p.run->plan->count > 1 &&
        scheduling_relies_on_nice(p.member->workload->controls.scheduling))
        warnings_add_about(
            arena, warnings, WARN_NO_EFFECT, name,
            "shares no CPU with another workload, so its 'nice' or 'sched' does nothing for them");
}

static void report(struct probe p, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings)
{
    const struct controls *controls = &w->workload->controls;
    const int64_t settling_ns = controls->partition.bandwidth_bytes > 0 ? resctrl_settling_ns() : 0;

    if (limits_bind_cpu(controls->limits) &&
        ((const struct state *)p.state)->of_all[p.member->index].is_real_time)
        warnings_add_about(arena, warnings, WARN_NOT_IN_FORCE, w->workload->name,
                           "has made itself a real-time task, and neither 'cpu_max' nor "
                           "'cpu_weight' binds one. Have it stay an ordinary one");
    if (p.run->plan->stop.delay_ns < settling_ns &&
        p.member->meter.total.wall_ns < 10 * settling_ns)
        warnings_add_about(arena, warnings, WARN_NOT_IN_FORCE, w->workload->name,
                           "may have had any 'memory_bandwidth' for its first %s, since under "
                           "mba_MBps the kernel reaches it step by step. Add that as --delay",
                           format_duration(arena, (double)settling_ns));
    if (!p.run->plan->queue)
        judge_neighbours(p, arena, warnings);
}

const struct instrument effect_instrument = {sizeof(struct state), is_wanted, open_state,
                                             .stop = observe_all, .report = report};
