#include "run/state/family.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/map.h"
#include "machine/cputime.h"
#include "run/process/descendants.h"
#include "sampling/exit_watch.h"

/* Ordinary turns on a shared CPU are far shorter. */
#define LATE_WAIT_TOLERANCE (50 * MILLISECOND)

bool family_is_lone(const struct member *member)
{
    return workload_is_child(member->workload) && !cgroup_watch_applies(&member->cgroup) &&
           (member->life.childless ||
            (!member->watch.moved && !exit_watch_may_have_forked(&member->watch.exit_watch)));
}

struct walk {
    struct arena *arena;
    struct map met;
    struct pids found;
};

static void meet(struct walk *walk, struct pids pids)
{
    for (size_t i = 0; i < pids.count; i++)
        if (map_add(walk->arena, &walk->met, NUMBER_KEY((uint64_t)pids.at[i])))
            APPEND(walk->arena, walk->found.at, walk->found.count, pids.at[i]);
}

struct pids family_processes(struct arena *arena, const struct member *member)
{
    const struct process_family *family = &member->family;
    struct walk walk = {.arena = arena};

    if (cgroup_watch_applies(&member->cgroup))
        return member->cgroup.fd >= 0 ? cgroup_processes(arena, member->cgroup.folder) : walk.found;

    /* perfgroup is in the tree of the shell that started it. */
    meet(&walk, (struct pids){(pid_t[]){getpid()}, 1});
    meet(&walk, family->outsiders);
    walk.found = (struct pids){0};
    meet(&walk,
         family->roots.count ? family->roots : (struct pids){(pid_t[]){member->life.pid}, 1});
    if (family->is_one_process || family_is_lone(member))
        return walk.found;
    meet(&walk, schedstat_processes(arena, &family->schedstat));
    for (size_t i = 0; i < walk.found.count; i++)
        meet(&walk, process_children(arena, walk.found.at[i]));
    return walk.found;
}

static struct spent spent_by(struct pids processes)
{
    struct spent sum = {0};

    for (size_t i = 0; i < processes.count; i++) {
        struct process process;

        if (process_read(processes.at[i], &process)) {
            sum.cpu_ns += process.cpu_ns;
            sum.user_ns += process.user_ns;
        }
    }
    return sum;
}

/* Nothing in the log can be that of a lone thread, and there may be thousands of both. */
static struct schedstat *schedstat_of(struct member *member)
{
    struct process_family *family = &member->family;

    family->schedstat.log =
        family->is_one_process || family_is_lone(member) ? NULL : family->exit_log;
    family->schedstat.has_newcomers = workload_is_foreign(member->workload);
    return &family->schedstat;
}

void family_look(struct member *member)
{
    SCOPED_ARENA(scratch);

    schedstat_look(schedstat_of(member), family_processes(&scratch, member));
}

void family_adopt(struct member *member, struct pids orphans)
{
    SCOPED_ARENA(scratch);
    struct pids processes = family_processes(&scratch, member);

    if (member->family.is_one_process || member->client.name)
        return;
    for (size_t i = 0; i < orphans.count; i++)
        if (!pids_have(processes, orphans.at[i]))
            APPEND(&scratch, processes.at, processes.count, orphans.at[i]);
    schedstat_look(schedstat_of(member), processes);
}

/* They are perfgroup's children now, and still in the workload's process group. */
static void adopt_living_orphans(struct member *member)
{
    SCOPED_ARENA(scratch);
    const struct pids children = process_children(&scratch, getpid());
    struct pids orphans = {0};

    for (size_t i = 0; i < children.count; i++)
        if (children.at[i] != member->life.pid && getpgid(children.at[i]) == member->life.pid)
            APPEND(&scratch, orphans.at, orphans.count, children.at[i]);
    if (orphans.count)
        family_adopt(member, orphans);
}

static void add_living(struct process_use *use, const struct member *member, pid_t pid)
{
    struct storage_bytes bytes;
    struct process process;

    if (!process_read(pid, &process))
        return;
    /* The first process of a pid namespace ignores its children as it ends. */
    use->lacks_storage |= process.ignores_children && !process.dying;
    if (process_read_storage(pid, &bytes)) {
        use->cpu_ns += process.cpu_ns;
        use->storage.read += bytes.read;
        use->storage.written += bytes.written;
    } else {
        /* Only root may read one that is ending. Its parent is about to take in its figures. */
        use->lacks_storage |=
            member->life.phase == PHASE_GONE || pid == member->life.pid || process_live_thread(pid);
    }
}

struct process_use family_use(const struct member *member)
{
    struct process_use use = member->life.reaped;

    if (member->life.phase == PHASE_GONE && member->life.childless)
        return use;

    SCOPED_ARENA(scratch);
    const struct pids processes = family_processes(&scratch, member);
    for (size_t i = 0; i < processes.count; i++) {
        struct rusage rusage;

        if (descendants_peek_usage(processes.at[i], &rusage))
            process_use_add(&use, &rusage);
        else
            add_living(&use, member, processes.at[i]);
    }
    return use;
}

void family_mark_attachment(struct member *member)
{
    SCOPED_ARENA(scratch);
    const struct pids processes = family_processes(&scratch, member);

    member->slot->sched = schedstat_read(schedstat_of(member), processes);
    member->family.unseen_before_ns =
        MAX(spent_by(processes).cpu_ns - member->slot->sched.ran_ns, 0);
}

/* The CPU time of threads that no look has seen, or that they had after the last one. */
static int64_t unseen_ns(const struct member *member, struct pids processes, int64_t ever_seen_ns)
{
    const struct totals *life = &member->meter.life;
    const int64_t slack_ns = CPU_TIME_STEP + member->family.schedstat.unbooked_ns;
    const int64_t gap_ns = life->cpu_ns - life->sched.ran_ns - slack_ns;

    if (life->has_cgroup)
        return gap_ns;
    if (member->meter.layout->group_count && !member->meter.flaw && gap_ns <= 0)
        return 0;
    /* Counters include what the hypervisor took, so only a wide gap to them proves anything. */
    if (!family_is_lone(member) && gap_ns > life->sched.ran_ns / 3 + CPU_TIME_STEP)
        return gap_ns;
    return spent_by(processes).cpu_ns - ever_seen_ns - member->family.unseen_before_ns - slack_ns;
}

void family_read_schedule(struct member *member)
{
    if (member->client.name && !member->cgroup.was_found)
        return;
    if (!workload_is_foreign(member->workload) && !family_is_lone(member) &&
        member->meter.life.cpu_ns > CPU_TIME_STEP)
        adopt_living_orphans(member);

    SCOPED_ARENA(scratch);
    const struct pids processes = family_processes(&scratch, member);
    const struct sched_times now = schedstat_read(schedstat_of(member), processes);
    /* A container's threads were born in its cgroup. What the slot has is its client's. */
    const struct sched_times before = member->client.name && workload_is_child(member->workload)
                                          ? (struct sched_times){0}
                                          : member->slot->sched;
    struct totals *life = &member->meter.life;

    life->has_sched = now.ran_ns || now.waited_ns || (life->has_cgroup && !processes.count);
    if (life->has_sched)
        life->sched =
            (struct sched_times){now.ran_ns - before.ran_ns, now.waited_ns - before.waited_ns};
    life->others_ns = MAX(unseen_ns(member, processes, now.ran_ns), life->others_ns);
    meter_sum(&member->meter);
    if (life->others_ns > life->sched.ran_ns / 6 &&
        (totals_waited_ns(life) != UNKNOWN ||
         (workload_is_foreign(member->workload) && workload_is_measured(member->workload))))
        member_warn(member, WARN_WAIT_MISSED,
                    "had threads or processes that ended before perfgroup saw how long they had "
                    "waited for a CPU, so that number is too low, or unknown");
}

void family_check_late_wait(struct member *member, const struct plan *plan)
{
    const struct schedstat *schedstat = &member->family.schedstat;

    /* Means are of whole completions, in which every wait has ended. */
    if (!schedstat->count || (member_has_means(member, plan) && !plan->interval_ns))
        return;
    if (!member->life.counted_to_exit)
        family_look(member);
    if (schedstat->late_ns > LATE_WAIT_TOLERANCE)
        member_warn(member, WARN_WAIT_MISSED,
                    "was kept from its CPU for long, and the kernel counts a wait only when it "
                    "ends. So some of its waiting is in a later interval, or missing. Go by its "
                    "CPU time");
}

/* With its descendants, whether they count or not. */
static struct spent spent_by_tree(const struct member *member)
{
    SCOPED_ARENA(scratch);
    struct pids processes = family_processes(&scratch, member);

    if (member->family.is_one_process)
        process_add_descendants(&scratch, &processes);
    return spent_by(processes);
}

static struct spent spent_in_life(const struct member *member, const struct plan *plan)
{
    const struct meter *meter = &member->meter;
    const bool is_counted =
        meter->layout->group_count && !meter->flaw && !plan->counting.no_descendants;

    if (member->life.phase != PHASE_RUNNING && member->life.phase != PHASE_EXITING)
        return (struct spent){0};
    if (cgroup_watch_applies(&member->cgroup)) {
        const int64_t client_ns = member->client.name ? process_family_cpu_ns(member->life.pid) : 0;

        return (struct spent){meter->life.cpu_ns + client_ns, meter->life.user_ns + client_ns};
    }
    if (is_counted && !meter->life.cpu_ns && workload_is_child(member->workload))
        return (struct spent){0};

    /* Counters stop before a process has freed its memory, and /proc has only whole ticks. */
    struct spent spent = spent_by_tree(member);
    if (is_counted)
        spent.cpu_ns = workload_is_child(member->workload) ? MAX(meter->life.cpu_ns, spent.cpu_ns)
                                                           : meter->life.cpu_ns;
    return spent;
}

struct spent family_spent(const struct member *member, const struct plan *plan)
{
    const struct interlude *interlude = &member->interlude;
    const struct spent life = spent_in_life(member, plan);
    const int64_t chores_ns = interlude->spent_ns + (interlude->helper && interlude->on_own_cpus
                                                         ? process_family_cpu_ns(interlude->helper)
                                                         : 0);

    return (struct spent){member->history.spent_ns + chores_ns + life.cpu_ns,
                          member->history.spent_user_ns + chores_ns + life.user_ns};
}
