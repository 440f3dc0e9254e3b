#include "run/instruments/controls.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "isolation/cgroup.h"
#include "isolation/resctrl.h"
#include "isolation/scheduling.h"

struct controlled {
    struct group cgroup, resctrl;
    struct params applied;
    struct strings sched_groups; /* that its processes were seen in */
};

struct isolation {
    struct cgroup_parent parent;
    struct controlled *members;
    bool weighs_nice; /* some workload counts on its nice value or class */
};

static bool relies_on_nice(struct scheduling scheduling)
{
    return scheduling.has_nice || scheduling.sched == CLASS_IDLE;
}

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

/* A weight is relative to those of other groups, so with one, all workloads get a group. */
static bool make_groups(struct run *run, size_t index, bool has_weights, struct error *err)
{
    const struct workload *workload = &run->plan->workloads[index];
    const struct controls *controls = &workload->controls;
    struct controlled *own = &run->isolation->members[index];

    if (!workload_is_child(workload))
        return true;
    if (scheduling_is_set(controls->scheduling) && !try_scheduling(controls->scheduling, err))
        return false;
    scheduling_describe(&run->arena, controls->scheduling, &own->applied);
    if (((limits_are_set(controls->limits) || has_weights) &&
         !cgroup_make(&run->arena, &run->isolation->parent, controls->limits, &own->cgroup,
                      &own->applied, err)) ||
        (partition_is_set(controls->partition) &&
         !resctrl_make(&run->arena, controls->partition, &own->resctrl, &own->applied, err)))
        return false;
    if (controls->partition.ways && resctrl_default_overlaps(controls->partition.ways))
        member_warn(&run->members[index], WARN_WAYS_SHARED,
                    "shares its cache ways with resctrl's default group, which perfgroup does not "
                    "change. So every process without 'cache_ways' may fill them too");
    return true;
}

bool controls_begin(struct run *run, struct error *err)
{
    const struct plan *plan = run->plan;
    const struct workload *limited = NULL;
    struct strings controllers = {0};
    bool any = false;
    bool has_weights = false;
    bool weighs_nice = false;

    FOR_EACH_WORKLOAD (w, plan) {
        any |= controls_are_set(&w->controls);
        has_weights |= w->controls.limits.cpu_weight > 0;
        weighs_nice |= relies_on_nice(w->controls.scheduling);
        limited = !limited && limits_are_set(w->controls.limits) ? w : limited;
        if (w->controls.limits.cpu_weight || w->controls.limits.cpu_max > 0)
            strings_include(&run->arena, &controllers, "cpu");
        if (w->controls.limits.memory_max)
            strings_include(&run->arena, &controllers, "memory");
    }
    if (!any)
        return true;
    run->isolation = NEW(&run->arena, struct isolation);
    run->isolation->members = NEW_ARRAY(&run->arena, struct controlled, plan->count);
    run->isolation->weighs_nice = weighs_nice;
    if (limited && !cgroup_parent_open(&run->arena, controllers, &run->isolation->parent, err))
        return workload_add_context(limited, err);
    for (size_t i = 0; i < plan->count; i++)
        if (!make_groups(run, i, has_weights, err))
            return workload_add_context(&plan->workloads[i], err);
    return true;
}

void controls_end(struct run *run)
{
    bool removed = true;

    if (!run->isolation)
        return;
    for (size_t i = 0; i < run->plan->count; i++) {
        removed &= cgroup_remove(&run->isolation->members[i].cgroup);
        removed &= resctrl_remove(&run->isolation->members[i].resctrl);
    }
    if (!cgroup_parent_close(&run->isolation->parent) || !removed)
        run_warn(run, WARN_UNKILLED,
                 "a group named perfgroup-%d-* could not be removed. The next run with such a "
                 "control tries again",
                 getpid());
}

static const struct statistic {
    const char *name, *unit;
    const char *file, *label; /* of a cgroup; or with no label, an event of resctrl */
    double factor;
    bool is_level; /* and not a running count */
} statistics[] = {
    {"throttled", "ns", "cpu.stat", "throttled_usec ", 1e3, false},
    {"cpu_pressure", "ns", "cpu.pressure", "total=", 1e3, false},
    {"cache_occupancy", "B", "llc_occupancy", NULL, 1, true},
    {"memory_traffic", "B", "mbm_total_bytes", NULL, 1, false},
};

enum {
    TRAFFIC = 3,
    STATISTICS = COUNT_OF(statistics)
};

struct state {
    bool started;
    double at_start[STATISTICS], last[STATISTICS]; /* of the present life */
    double all[STATISTICS], completed[STATISTICS]; /* sums over lives */
    bool known[STATISTICS];                        /* the machine has it */
    double oom_kills;
};

static struct controlled *controlled_of(struct probe p)
{
    return &p.run->isolation->members[p.member->index];
}

static double read_statistic(struct probe p, size_t i)
{
    const struct statistic *s = &statistics[i];

    return s->factor * (s->label ? cgroup_statistic(&controlled_of(p)->cgroup, s->file, s->label)
                                 : resctrl_statistic(&controlled_of(p)->resctrl, s->file));
}

static bool is_wanted(const struct run *run, IGNORED const struct member *member)
{
    return run->isolation;
}

/* A weight counts only against what lies below the same cgroup. */
static void judge_weight(struct probe p)
{
    SCOPED_ARENA(scratch);
    const char *own = cgroup_of(&scratch, p.member->life.pid, "");
    const char *parent = own ? path_dirname(&scratch, own) : "/";

    FOR_EACH_WORKLOAD (w, p.run->plan) {
        const char *theirs = w->target.pid > 0 ? cgroup_of(&scratch, w->target.pid, "") : NULL;

        if (theirs && !same(parent, "/") &&
            !after_prefix(theirs, arena_concat(&scratch, parent, "/")))
            member_warn(p.member, WARN_NO_EFFECT,
                        "has a 'cpu_weight' within the cgroup '%s', and '%s' runs outside that. "
                        "Use 'cpu_max'",
                        parent, w->name);
    }
}

static bool join(struct probe p, struct error *err)
{
    const struct controlled *own = controlled_of(p);

    ((struct state *)p.state)->started = false;
    if (own->cgroup.path && !cgroup_join(&own->cgroup, p.member->life.pid, err))
        return false;
    if (p.member->workload->controls.limits.cpu_weight && !p.member->history.lives)
        judge_weight(p);
    return !own->resctrl.path || resctrl_join(&own->resctrl, p.member->life.pid, err);
}

static void start(struct probe p, IGNORED int64_t at_ns)
{
    struct state *state = p.state;

    state->started = true;
    for (size_t i = 0; i < STATISTICS; i++) {
        const double value = read_statistic(p, i);

        state->known[i] |= !isnan(value);
        state->at_start[i] = statistics[i].is_level ? 0 : value;
    }
}

/* cgroup v1 puts a process that is exiting into its root, so such a one says nothing. */
static void note_sched_groups(struct probe p, struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pids family = member_processes(&scratch, member);

    process_add_descendants(&scratch, &family);
    for (size_t i = 0; i < family.count; i++) {
        const char *group = scheduling_group(&scratch, family.at[i]);

        if (group && process_live_thread(family.at[i]))
            strings_include(&p.run->arena, &p.run->isolation->members[member->index].sched_groups,
                            group);
    }
}

static void stop(struct probe p, IGNORED int64_t at_ns)
{
    struct state *state = p.state;

    if (state->started) {
        for (size_t i = 0; i < STATISTICS; i++) {
            const double gained = read_statistic(p, i) - state->at_start[i];

            state->last[i] = gained >= 0 ? gained : NAN; /* AMD's counts can start again */
            state->all[i] =
                statistics[i].is_level ? state->last[i] : state->all[i] + state->last[i];
        }
    }
    if (p.run->isolation->weighs_nice && p.member->history.lives == 1)
        for (size_t i = 0; i < p.run->active_count; i++)
            if (p.run->active[i]->life.phase == PHASE_RUNNING)
                note_sched_groups(p, p.run->active[i]);
}

static void complete(struct probe p)
{
    struct state *state = p.state;

    for (size_t i = 0; i < STATISTICS; i++)
        state->completed[i] += state->last[i];
}

static void count_kills(struct probe p)
{
    ((struct state *)p.state)->oom_kills =
        cgroup_statistic(&controlled_of(p)->cgroup, "memory.events", "oom_kill ");
}

/* One that was never seen alive stayed where it was put. */
static struct strings sched_groups_of(struct arena *arena, const struct run *run, size_t index)
{
    const struct controlled *own = &run->isolation->members[index];
    const char *inherited = scheduling_group(arena, getpid());
    struct strings groups = own->sched_groups;

    if (!groups.count)
        strings_add(arena, &groups,
                    inherited && !own->cgroup.path ? inherited : arena_printf(arena, "%zu", index));
    return groups;
}

static void judge_nice(struct probe p, struct arena *arena, struct warnings *warnings)
{
    const struct strings own = sched_groups_of(arena, p.run, p.member->index);
    const char *name = p.member->workload->name;
    bool shares = false;

    for (const struct member *other = p.run->members; other < p.run->members + p.run->plan->count;
         other++) {
        if (other == p.member || !cpuset_overlaps(other->cpus, p.member->cpus))
            continue;

        const struct strings theirs = sched_groups_of(arena, p.run, other->index);
        shares = true;
        if (own.count > 1 || theirs.count > 1 || !same(own.at[0], theirs.at[0]))
            warnings_add_about(
                arena, warnings, WARN_NO_EFFECT, name,
                "has processes in another autogroup or cgroup than '%s', and 'nice' and "
                "'sched' only order those within one. Use 'cpu_max'",
                other->workload->name);
    }
    if (!shares && p.run->plan->count > 1)
        warnings_add_about(
            arena, warnings, WARN_NO_EFFECT, name,
            "shares no CPU with another workload, so its 'nice' or 'sched' does nothing for them");
}

static void add_measure(struct arena *arena, struct workload_record *w, const char *name,
                        const char *unit, double value)
{
    APPEND(arena, w->measures.at, w->measures.count,
           measure_of_known(name, unit, isfinite(value) ? llround(value) : UNKNOWN));
}

void controls_list_measures(struct arena *arena, const struct controls *controls,
                            struct measures *measures)
{
    struct workload_record w = {.measures = *measures};

    if (!controls_are_set(controls))
        return;
    for (size_t i = 0; i < STATISTICS; i++)
        add_measure(arena, &w, statistics[i].name, statistics[i].unit, NAN);
    add_measure(arena, &w, "memory_bandwidth", "B/s", NAN);
    add_measure(arena, &w, "oom_kills", "", NAN);
    *measures = w.measures;
}

static void report(struct probe p, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings)
{
    const struct state *state = p.state;
    const struct controls *controls = &w->workload->controls;

    w->controls = controlled_of(p)->applied;
    for (size_t i = 0; i < STATISTICS; i++) {
        const double value =
            w->means ? state->completed[i] / (double)w->completions : state->all[i];

        if (state->known[i])
            add_measure(arena, w, statistics[i].name, statistics[i].unit, value);
        if (state->known[i] && i == TRAFFIC)
            add_measure(arena, w, "memory_bandwidth", "B/s",
                        w->wall_ns > 0 ? value * 1e9 / (double)w->wall_ns : NAN);
    }
    if (controls->limits.memory_max)
        add_measure(arena, w, "oom_kills", "", state->oom_kills);
    if (state->oom_kills > 0)
        warnings_add_about(arena, warnings, WARN_OUT_OF_MEMORY, w->workload->name,
                           "ran out of memory under its 'memory_max', and the kernel killed a "
                           "process of it. Raise that");
    if (relies_on_nice(controls->scheduling) && !p.run->plan->queue)
        judge_nice(p, arena, warnings);
}

const struct instrument controls_instrument = {
    sizeof(struct state), is_wanted,       join, start, stop, .complete = complete,
    .close = count_kills, .report = report};
