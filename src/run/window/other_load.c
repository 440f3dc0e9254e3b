#include "run/window/other_load.h"

#include <sys/param.h>

#include "run/state/family.h"

/* Below this, the steps in which the kernel gives its figures would swamp them. */
#define SHORTEST_SPAN (10 * CPU_TIME_STEP)

/* Workloads that are linked by the CPUs that they may use. */
struct domain {
    struct cpuset cpus;
    struct member **members;
    size_t count;
};

static struct load_mark mark_of(const struct run *run, const struct domain *domain,
                                const struct cpu_times *times)
{
    const int64_t supervisor_ns = clock_cpu_used();
    struct load_mark mark = {.own_ns = supervisor_ns, .own_user_ns = supervisor_ns};
    struct cpu_time sum;

    if (!cpu_times_sum(times, domain->cpus, &sum))
        return (struct load_mark){0};
    mark.at_ns = times->at_ns;
    mark.idle_ns = sum.idle_ns;
    mark.user_ns = sum.user_ns;
    mark.stolen_ns = sum.stolen_ns;
    for (size_t i = 0; i < domain->count; i++) {
        const struct spent spent = family_spent(domain->members[i], run->plan);

        mark.own_ns += spent.cpu_ns;
        mark.own_user_ns += spent.user_ns;
    }
    return mark;
}

static void mark(const struct run *run, const struct domain *domain, const struct cpu_times *times)
{
    domain->members[0]->load_mark = mark_of(run, domain, times);
}

static void measure(const struct run *run, const struct domain *domain,
                    const struct cpu_times *times)
{
    const struct load_mark before = domain->members[0]->load_mark;
    const struct load_mark now = mark_of(run, domain, times);
    const int64_t room_ns = (now.at_ns - before.at_ns) * (int64_t)domain->cpus.count;
    const int64_t idle_ns = now.idle_ns - before.idle_ns;
    /* A task's clock runs on while the hypervisor has the CPU. */
    const int64_t busy_ns = MAX(room_ns - idle_ns - (now.own_ns - before.own_ns), 0);
    const int64_t taken_ns = busy_ns + (now.stolen_ns - before.stolen_ns);
    const int64_t user_ns = now.user_ns - before.user_ns - (now.own_user_ns - before.own_user_ns);

    if (before.at_ns && now.at_ns)
        for (size_t i = 0; i < domain->count; i++)
            domain->members[i]->load = (struct cpu_shares){
                .others = MIN((double)taken_ns / (double)room_ns, 1),
                .stolen = (double)(now.stolen_ns - before.stolen_ns) / (double)room_ns,
                .idle = (double)idle_ns / (double)room_ns,
                .others_user = (double)MIN(MAX(user_ns, 0), busy_ns) / (double)room_ns,
                .room_ns = room_ns,
                .span_ns = now.at_ns - before.at_ns,
            };
}

static struct domain domain_around(struct arena *arena, const struct run *run, size_t first,
                                   bool *placed)
{
    struct domain domain = {0};

    cpuset_merge(arena, &domain.cpus, run->members[first].cpus);
    for (size_t before = SIZE_MAX; before != domain.count;) {
        before = domain.count;
        for (size_t i = first; i < run->plan->count; i++) {
            if (placed[i] || (i != first && !cpuset_overlaps(run->members[i].cpus, domain.cpus)))
                continue;
            placed[i] = true;
            cpuset_merge(arena, &domain.cpus, run->members[i].cpus);
            APPEND(arena, domain.members, domain.count, &run->members[i]);
        }
    }
    return domain;
}

typedef void domain_action(const struct run *, const struct domain *, const struct cpu_times *);

/* Not where the policy measures each workload over its own life. */
static void for_each_domain(const struct run *run, domain_action *action)
{
    if (run->policy->on_release || !run->plan->count)
        return;

    SCOPED_ARENA(scratch);
    const struct cpu_times times = cpu_times_read(&scratch);
    bool *placed = NEW_ARRAY(&scratch, bool, run->plan->count);

    for (size_t i = 0; i < run->plan->count; i++) {
        if (!placed[i]) {
            const struct domain domain = domain_around(&scratch, run, i, placed);

            action(run, &domain, &times);
        }
    }
}

static void for_job(const struct run *run, struct member *member, domain_action *action)
{
    SCOPED_ARENA(scratch);
    const struct cpu_times times = cpu_times_read(&scratch);

    action(run, &(struct domain){member->cpus, &member, 1}, &times);
}

void other_load_mark(struct run *run)
{
    for_each_domain(run, mark);
}

void other_load_measure(struct run *run)
{
    if (run->window.opened_ns && run->window.closed_ns - run->window.opened_ns >= SHORTEST_SPAN)
        for_each_domain(run, measure);
}

void other_load_mark_job(struct run *run, struct member *member)
{
    for_job(run, member, mark);
}

void other_load_measure_job(struct run *run, struct member *member)
{
    if (clock_now() - member->load_mark.at_ns >= SHORTEST_SPAN)
        for_job(run, member, measure);
}
