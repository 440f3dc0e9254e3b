#include "why/causes.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "machine/cgroup.h"

/* A CPU is the victim's, and a program is a suspect, from this share of its CPU time on. */
#define LEAST_SHARE 0.01

int64_t causes_own_run_ns(const struct ledger *ledger, size_t victim, uint32_t cpu)
{
    int64_t ns = 0;

    for (size_t i = 0; i < ledger->count; i++)
        if (ledger->accounts[i]->program->victim == victim)
            ns += ledger->accounts[i]->ran_ns[cpu];
    return ns;
}

static int lower_first(const void *a, const void *b)
{
    return ORDER(*(const pid_t *)a, *(const pid_t *)b);
}

static struct pids sorted_copy(struct arena *arena, struct pids pids)
{
    pids.at = arena_copy(arena, pids.at, pids.count, sizeof *pids.at);
    qsort(pids.at, pids.count, sizeof *pids.at, lower_first);
    return pids;
}

/* Only such a program can have a CPU on which the quota holds the victim back. */
static bool is_beyond_quota(const struct program *program, size_t victim, struct quota quota)
{
    return program->victim != victim &&
           !(quota.path && program->cgroup && cgroup_path_holds(quota.path, program->cgroup));
}

/* Those on which it had a share of its CPU time that counts. */
static struct cpuset own_cpus(struct arena *arena, const struct ledger *ledger, size_t victim,
                              const struct explanation *explanation)
{
    struct cpuset cpus = {0};

    for (uint32_t cpu = 0; cpu < ledger->cpus; cpu++)
        if ((double)causes_own_run_ns(ledger, victim, cpu) >
            LEAST_SHARE * (double)explanation->cpu_ns)
            cpuset_add(arena, &cpus, cpu);
    return cpus;
}

/* The shares of its waits that were the quota's doing. */
struct throttling {
    double of_idle, of_others;
};

static double share_of(int64_t part_ns, int64_t whole_ns)
{
    return whole_ns ? fmin(fmax((double)part_ns / (double)whole_ns, 0), 1) : 0;
}

/*
 * No event says when a quota holds a thread back, but the cgroup says for how long it did. That
 * explains the waits for an idle CPU first. For the rest of that time, others had a CPU that the
 * victim could not have used, and they are not to blame.
 */
static struct throttling throttling_of(const struct ledger *ledger, size_t victim,
                                       const struct explanation *explanation)
{
    SCOPED_ARENA(scratch);
    const struct cpuset cpus = own_cpus(&scratch, ledger, victim, explanation);
    int64_t idle_ns = 0, others_ns = 0;
    int64_t here_ns = 0, anywhere_ns = 0; /* the CPU time of all that the quota holds */

    for (size_t i = 0; i < ledger->count; i++) {
        const struct account *account = ledger->accounts[i];

        if (account->program == ledger->nobody) {
            idle_ns = account->charges[victim].delay.cpu_ns;
        } else if (is_beyond_quota(account->program, victim, explanation->quota)) {
            others_ns += account->charges[victim].delay.cpu_ns;
        } else {
            here_ns += account_ran_on(ledger, account, cpus);
            for (size_t cpu = 0; cpu < ledger->cpus; cpu++)
                anywhere_ns += account->ran_ns[cpu];
        }
    }

    /* The cgroup's time covers all CPUs, and lacks the last stretch if that is not over. */
    const int64_t throttled_ns =
        (int64_t)((double)explanation->throttled_ns * share_of(here_ns, anywhere_ns));
    return (struct throttling){2 * throttled_ns > idle_ns ? 1 : share_of(throttled_ns, idle_ns),
                               share_of(throttled_ns - idle_ns, others_ns)};
}

static int greater_first(const void *a, const void *b)
{
    const struct cause *left = a, *right = b;

    return left->wait_ns != right->wait_ns ? ORDER(right->wait_ns, left->wait_ns)
                                           : ORDER(left->kind, right->kind);
}

/* The only cause of that command whose cgroup is known; or NULL. */
static struct cause *namesake_of(const struct explanation *e, const struct cause *stray)
{
    struct cause *found = NULL;

    for (struct cause *cause = e->causes; cause < e->causes + e->cause_count; cause++) {
        if (!cause->cgroup || !same(cause->name, stray->name))
            continue;
        if (found)
            return NULL;
        found = cause;
    }
    return found;
}

/* A process that was born before the trace, and gone before /proc was asked, has no cgroup. */
static void join_strays(struct arena *arena, struct explanation *e)
{
    for (size_t i = e->cause_count; i--;) {
        const struct cause stray = e->causes[i];
        struct cause *home = !stray.cgroup && stray.pids.count ? namesake_of(e, &stray) : NULL;
        struct pids both = {0};

        if (!home)
            continue;
        for (size_t p = 0; p < home->pids.count; p++)
            APPEND(arena, both.at, both.count, home->pids.at[p]);
        for (size_t p = 0; p < stray.pids.count && both.count < MOST_LISTED_PIDS; p++)
            if (!pids_have(both, stray.pids.at[p]))
                APPEND(arena, both.at, both.count, stray.pids.at[p]);
        home->pids = sorted_copy(arena, both);
        home->wait_ns += stray.wait_ns;
        e->causes[i] = e->causes[--e->cause_count];
    }
}

void causes_list(struct arena *arena, const struct ledger *ledger, size_t victim,
                 struct explanation *e)
{
    const struct throttling throttling = throttling_of(ledger, victim, e);
    struct cause self = {CAUSE_SELF, .name = "its own threads"};
    struct cause quota = {CAUSE_QUOTA, "its quota", .cgroup = e->quota.path};
    struct cause idle = {CAUSE_IDLE, .name = "an idle CPU"};
    struct cause unknown = {CAUSE_UNKNOWN, "unknown",
                            .wait_ns = e->cpu_wait_ns - ledger_charged(ledger, victim).thread_ns};

    for (size_t i = 0; i < ledger->count; i++) {
        const struct program *program = ledger->accounts[i]->program;
        const struct charge *charge = &ledger->accounts[i]->charges[victim];
        const double excused = program == ledger->nobody                    ? throttling.of_idle
                               : is_beyond_quota(program, victim, e->quota) ? throttling.of_others
                                                                            : 0;
        const int64_t quotas_ns = (int64_t)(excused * (double)charge->delay.thread_ns);
        const int64_t own_ns = charge->delay.thread_ns - quotas_ns;

        quota.wait_ns += quotas_ns;
        if (program == ledger->nobody)
            (e->is_exact ? &idle : &unknown)->wait_ns += own_ns;
        else if (program->victim == victim)
            self.wait_ns += own_ns;
        else if (own_ns)
            APPEND(arena, e->causes, e->cause_count,
                   {CAUSE_PROCESS, program->command, sorted_copy(arena, charge->culprits.pids),
                    program->cgroup, own_ns, charge->culprits.founder});
    }
    join_strays(arena, e);
    APPEND(arena, e->causes, e->cause_count, self);
    APPEND(arena, e->causes, e->cause_count, quota);
    APPEND(arena, e->causes, e->cause_count, unknown);
    if (idle.wait_ns)
        APPEND(arena, e->causes, e->cause_count, idle);
    qsort(e->causes, e->cause_count, sizeof *e->causes, greater_first);
}

/* The CPUs that the victim ran on; those on their cores too; and all behind their last caches. */
struct surroundings {
    struct cpuset cpus, cores, caches;
};

static struct surroundings surroundings_of(struct arena *arena, struct cpuset cpus,
                                           const struct topology *topology)
{
    struct surroundings near = {.cpus = cpus};

    for (size_t c = 0; c < cpus.count; c++) {
        const struct cpu_site *own = topology_site(topology, cpus.at[c]);

        for (size_t i = 0; own && i < topology->count; i++) {
            const struct cpu_site *other = &topology->sites[i];

            if (own->unit[LEVEL_CORE] != NO_UNIT &&
                other->unit[LEVEL_CORE] == own->unit[LEVEL_CORE])
                cpuset_add(arena, &near.cores, other->cpu);
            if (own->last_cache != NO_UNIT && other->last_cache == own->last_cache)
                cpuset_add(arena, &near.caches, other->cpu);
        }
    }
    cpuset_merge(arena, &near.cores, near.cpus);
    cpuset_merge(arena, &near.caches, near.cores);
    return near;
}

static int busier_first(const void *a, const void *b)
{
    return ORDER(((const struct suspect *)b)->cpu_ns, ((const struct suspect *)a)->cpu_ns);
}

void causes_list_suspects(struct arena *arena, const struct ledger *ledger, size_t victim,
                          const struct topology *topology, struct explanation *e)
{
    SCOPED_ARENA(scratch);
    const double least_ns = LEAST_SHARE * (double)e->cpu_ns;
    const struct surroundings near =
        surroundings_of(&scratch, own_cpus(&scratch, ledger, victim, e), topology);

    for (size_t i = 0; i < ledger->count; i++) {
        const struct account *account = ledger->accounts[i];
        const int64_t cpu_ns = account_ran_on(ledger, account, near.caches);

        if (account->program->victim == victim || (double)cpu_ns <= least_ns ||
            pids_have(account->runners.pids, getpid()))
            continue;

        /* A passing visit to a closer CPU does not count. */
        const char *shares = 10 * account_ran_on(ledger, account, near.cpus) > cpu_ns    ? "cpu"
                             : 10 * account_ran_on(ledger, account, near.cores) > cpu_ns ? "core"
                                                                                         : "cache";
        APPEND(arena, e->suspects, e->suspect_count,
               {account->program->command, sorted_copy(arena, account->runners.pids),
                account->program->cgroup, shares, cpu_ns});
    }
    if (e->suspect_count)
        qsort(e->suspects, e->suspect_count, sizeof *e->suspects, busier_first);
}
