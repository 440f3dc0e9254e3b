#include "run/life/tracking.h"

#include <sys/param.h>

#include "machine/affinity.h"
#include "run/state/family.h"
#include "sampling/exit_watch.h"

#define SHORTEST_PAUSE (10 * MILLISECOND)
#define LONGEST_PAUSE (500 * MILLISECOND)
#define LONGEST_PAUSE_OF_CGROUP (50 * MILLISECOND) /* nothing else shows that it has gone */

/* A pause is at least so many times as long as the looks before it. */
enum {
    REST_ON_OWN_CPU = 20,
    REST_ON_SHARED_CPU = 200
};

enum {
    MOST_LOOKS_ASTRAY = 4,
    MOST_FORK_WATCHES = 16
};

void tracking_begin(struct run *run, struct member *member)
{
    struct process_family *family = &member->family;

    family->exit_log = &run->supervisor->exit_log;
    family->schedstat.log_position = exit_log_end(family->exit_log);
    family->is_one_process = run->plan->counting.no_descendants;
    family->began_ns = clock_now();
    family->look_ns = family->began_ns + SHORTEST_PAUSE;
    run->due_ns[DUE_LOOK] = MIN(run->due_ns[DUE_LOOK], family->look_ns);
}

/*
 * Where the kernel reports each exit, looks need only keep up with the family tree. Elsewhere a
 * thread's last stretch is lost. So that is kept to a twentieth of the life, and to less while
 * threads come and go.
 */
static int64_t pause_after_look(const struct member *member, int64_t now_ns)
{
    const struct process_family *family = &member->family;
    const bool is_cgroup = cgroup_watch_applies(&member->cgroup);
    const int64_t longest_ns = is_cgroup ? LONGEST_PAUSE_OF_CGROUP : LONGEST_PAUSE;
    const int64_t age_ns = now_ns - family->began_ns;

    if (family_is_lone(member) || (family->exit_log->socket >= 0 && !is_cgroup))
        return MIN(age_ns, longest_ns);
    if (now_ns - family->schedstat.lost_ns < 2 * SECOND)
        return SHORTEST_PAUSE;
    return MIN(MAX(age_ns / 20, SHORTEST_PAUSE), longest_ns);
}

static void note_container_cpus(struct member *member)
{
    SCOPED_ARENA(scratch);
    struct process_family *family = &member->family;
    const struct pids processes = schedstat_processes(&scratch, &family->schedstat);
    const struct cpuset cpus =
        processes.count ? affinity_get(&scratch, *processes.at) : (struct cpuset){0};

    if (cpus.count)
        family->looks_astray = cpuset_within(cpus, member->cpus) ? 0 : family->looks_astray + 1;
}

/* So that the supervisor can sleep. Many such rings would use up the memory for exit watches. */
static bool await_fork(struct run *run, struct member *member)
{
    struct ring *ring = &member->family.fork_watch;

    return run->active_count <= MOST_FORK_WATCHES && !ring->page &&
           fork_watch_open(ring, member->life.pid) && family_is_lone(member) &&
           run_add_source(run, ring->fd, SOURCE_FORK_WATCH, member, &(struct error){0});
}

void tracking_on_fork(struct run *run, struct member *member)
{
    struct process_family *family = &member->family;

    run_remove_source(run, family->fork_watch.fd);
    family->look_ns = clock_now() + SHORTEST_PAUSE;
    run->due_ns[DUE_LOOK] = MIN(run->due_ns[DUE_LOOK], family->look_ns);
}

void tracking_end(struct run *run, struct member *member)
{
    /* Only the last looks tell, since the runtime's own processes start on any CPU. */
    if (member->family.looks_astray >= MOST_LOOKS_ASTRAY)
        member_warn(member, WARN_MOVED,
                    "had a container that could run on other CPUs than its own. Give it the same "
                    "ones with -c as with --cpuset-cpus, or leave that out");
    member->family.looks_astray = 0;
    run_remove_source(run, member->family.fork_watch.fd);
    ring_close(&member->family.fork_watch);
    schedstat_close(&member->family.schedstat);
}

/* Gives the time of the next look. */
static int64_t look_at(struct run *run, struct member *member, int64_t now_ns)
{
    if (family_is_lone(member)) {
        if (await_fork(run, member))
            return NEVER;
    } else if (!member->cgroup.is_awaited) {
        family_look(member);
        cgroup_watch_read(&member->cgroup);
    }
    if (member->client.runtime && member->cgroup.was_found)
        note_container_cpus(member);
    return now_ns + pause_after_look(member, now_ns);
}

void tracking_look(struct run *run)
{
    struct exit_log *log = &run->supervisor->exit_log;
    const int64_t now_ns = clock_now();
    const int64_t used_ns = clock_cpu_used();
    int64_t next_ns = NEVER;

    exit_log_update(log);

    uint64_t needed = exit_log_end(log);
    for (size_t i = 0; i < run->active_count; i++) {
        struct member *member = run->active[i];
        struct process_family *family = &member->family;

        if (member->life.phase != PHASE_RUNNING)
            continue;
        if (family->look_ns <= now_ns)
            family->look_ns = look_at(run, member, now_ns);
        next_ns = MIN(next_ns, family->look_ns);
        if (family->look_ns != NEVER && !family->is_one_process && !family_is_lone(member))
            needed = MIN(needed, family->schedstat.log_position);
    }
    exit_log_forget_before(log, needed);

    /* One look may seem dear because the hypervisor took the CPU during it. */
    const int64_t cost_ns = clock_cpu_used() - used_ns;
    const int64_t rest = run->has_own_cpu ? REST_ON_OWN_CPU : REST_ON_SHARED_CPU;
    run->due_ns[DUE_LOOK] = MAX(next_ns, now_ns + rest * MIN(cost_ns, run->look_cost_ns));
    run->look_cost_ns = cost_ns;
}
