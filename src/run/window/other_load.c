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
    enum span span;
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
    domain->members[0]->load[domain->span].mark = mark_of(run, domain, times);
}

static void measure(const struct run *run, const struct domain *domain,
                    const struct cpu_times *times)
{
    const struct load_mark before = domain->members[0]->load[domain->span].mark;
    const struct load_mark now = mark_of(run, domain, times);
    const int64_t room_ns = (now.at_ns - before.at_ns) * (int64_t)domain->cpus.count;
    const int64_t idle_ns = now.idle_ns - before.idle_ns;
    /* A task's clock runs on while the hypervisor has the CPU. */
    const int64_t busy_ns = MAX(room_ns - idle_ns - (now.own_ns - before.own_ns), 0);
    const int64_t taken_ns = busy_ns + (now.stolen_ns - before.stolen_ns);
    const int64_t user_ns = now.user_ns - before.user_ns - (now.own_user_ns - before.own_user_ns);

    if (before.at_ns && now.at_ns)
        for (size_t i = 0; i < domain->count; i++)
            domain->members[i]->load[domain->span].shares = (struct cpu_shares){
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
static void for_each_domain(const struct run *run, enum span span, domain_action *action)
{
    if (run->policy->on_release || !run->plan->count)
        return;

    SCOPED_ARENA(scratch);
    const struct cpu_times times = cpu_times_read(&scratch);
    bool *placed = NEW_ARRAY(&scratch, bool, run->plan->count);

    for (size_t i = 0; i < run->plan->count; i++) {
        if (!placed[i]) {
            struct domain domain = domain_around(&scratch, run, i, placed);

            domain.span = span;
            action(run, &domain, &times);
        }
    }
}

static void for_job(const struct run *run, struct member *member, domain_action *action)
{
    SCOPED_ARENA(scratch);
    const struct cpu_times times = cpu_times_read(&scratch);

    action(run, &(struct domain){member->cpus, &member, 1, SPAN_WINDOW}, &times);
}

void other_load_mark(struct run *run, enum span span)
{
    for_each_domain(run, span, mark);
}

void other_load_measure(struct run *run, enum span span)
{
    const struct window *window = &run->window;

    if (span == SPAN_INTERVAL ||
        (window->opened_ns && window->closed_ns - window->opened_ns >= SHORTEST_SPAN))
        for_each_domain(run, span, measure);
}

void other_load_mark_job(struct run *run, struct member *member)
{
    for_job(run, member, mark);
}

void other_load_measure_job(struct run *run, struct member *member)
{
    if (clock_now() - member->load[SPAN_WINDOW].mark.at_ns >= SHORTEST_SPAN)
        for_job(run, member, measure);
}

/*
 * Threads of the kernel, interrupts and the hypervisor do a part of the work of whoever uses a
 * disk. That is interference, and no other load. The allowance is for small writes, each synced.
 */
void other_load_fill_in(const struct run *run, struct record *record, enum span span)
{
    const double ns_for_a_byte = 20;
    const double allowed_ns = ns_for_a_byte * (record_storage_bytes(record, "read_bytes") +
                                               record_storage_bytes(record, "write_bytes"));

    for (struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        const struct cpu_shares load = run_member_of(run, w)->load[span].shares;

        if (load.span_ns)
            w->other_load = MAX(load.others - allowed_ns / (double)load.room_ns, load.others_user);
    }
}

/* Others may use a CPU while the workload sleeps, and take nothing from it. */
bool other_load_crowds(const struct member *member, const struct workload_record *w, enum span span)
{
    const struct cpu_shares load = member->load[span].shares;
    const double waited =
        w->cpu_wait_ns > 0 && w->wall_ns > 0 ? (double)w->cpu_wait_ns / (double)w->wall_ns : 0;

    return w->other_load >= 0.05 && w->other_load * (double)load.span_ns >= 3 * CPU_TIME_STEP &&
           (waited + load.stolen >= 0.02 || load.idle < 0.05) &&
           workload_is_measured(member->workload);
}
