#include "waits/estimate.h"

#include <math.h>
#include <unistd.h>

#include "machine/affinity.h"
#include "machine/cgroup.h"

/* A thread, or the short-lived children of a process, on one CPU. */
struct runner {
    struct holder holder;
    struct sched_times times;
};

struct runners {
    struct runner *at;
    size_t count;
    int64_t ran_ns;
};

struct estimator {
    struct arena *arena;
    struct ledger *ledger;
    struct victims victims;
    struct runners *by_cpu;
    struct map programs; /* by the ids of processes */
};

static struct program *program_of(struct estimator *e, pid_t pid)
{
    void **known = map_pointer(e->arena, &e->programs, NUMBER_KEY((uint64_t)pid));

    if (!*known)
        *known =
            ledger_program(e->ledger, process_command(e->arena, pid), cgroup_home(e->arena, pid),
                           victims_owner(e->victims, pid, NO_VICTIM));
    return *known;
}

/* The nearest ancestor that was well established when the thread began; or 0. */
static pid_t founder_of(const struct census_thread *thread)
{
    const uint64_t age_ticks = (uint64_t)(sysconf(_SC_CLK_TCK) * AGE_OF_FOUNDER / SECOND);
    struct process ancestor;

    for (pid_t pid = thread->status.parent; process_read(pid, &ancestor); pid = ancestor.parent)
        if (ancestor.start_ticks + age_ticks <= thread->status.start_ticks)
            return pid;
    return 0;
}

static void add_runner(const struct estimator *e, uint32_t cpu, struct runner runner)
{
    if (cpu >= e->ledger->cpus)
        return;
    APPEND(e->arena, e->by_cpu[cpu].at, e->by_cpu[cpu].count, runner);
    e->by_cpu[cpu].ran_ns += runner.times.ran_ns;
    ledger_book_run(e->ledger, runner.holder, cpu, runner.times.ran_ns);
}

/* They have left only their time, which is spread over the CPUs that they inherited. */
static void add_short_lived(struct estimator *e, const struct census_thread *parent)
{
    const struct program *own = program_of(e, parent->pid);
    const struct cpuset cpus = affinity_get(e->arena, parent->pid);
    const struct holder holder = {
        ledger_program(e->ledger, arena_concat(e->arena, "children of ", own->command), own->cgroup,
                       own->victim),
        .pid = parent->pid};

    for (size_t i = 0; i < cpus.count; i++)
        add_runner(e, cpus.at[i],
                   (struct runner){holder, {.ran_ns = parent->unseen_ns / (int64_t)cpus.count}});
}

static void add_thread(struct estimator *e, const struct census_thread *thread, int64_t span_ns)
{
    const bool is_blocked = thread->status.state == 'D';

    if (thread->unseen_ns)
        add_short_lived(e, thread);
    if (!thread->gained.ran_ns && !thread->gained.waited_ns && !is_blocked)
        return;

    struct program *program = program_of(e, thread->pid);
    add_runner(
        e, thread->status.cpu,
        (struct runner){{program, thread->pid, thread->tid == thread->pid ? founder_of(thread) : 0},
                        thread->gained});
    if (is_blocked && program->victim != NO_VICTIM)
        e->ledger->blocked_ns[program->victim] += span_ns;
}

/* For how much of the others' time on its CPU a thread has waited. It cannot be more than all. */
static double share_waited(const struct runner *waiter, struct runners all)
{
    const int64_t others_ns = all.ran_ns - waiter->times.ran_ns;

    return others_ns ? fmin((double)waiter->times.waited_ns / (double)others_ns, 1) : 0;
}

static void share_out(struct ledger *ledger, size_t victim, struct runners all)
{
    struct delay unexplained = {0};
    double waiters = 0; /* in the mean, while any other ran */

    for (const struct runner *r = all.at; r < all.at + all.count; r++) {
        const int64_t excess_ns = r->times.waited_ns - (all.ran_ns - r->times.ran_ns);

        if (r->holder.program->victim != victim)
            continue;
        waiters += share_waited(r, all);
        unexplained.thread_ns += excess_ns > 0 ? excess_ns : 0;
        unexplained.cpu_ns = excess_ns > unexplained.cpu_ns ? excess_ns : unexplained.cpu_ns;
    }
    for (const struct runner *r = all.at; r < all.at + all.count; r++) {
        const double behind =
            r->holder.program->victim == victim ? waiters - share_waited(r, all) : waiters;
        const double ran_ns = (double)r->times.ran_ns;

        ledger_book_delay(ledger, r->holder, victim,
                          (struct delay){(int64_t)(ran_ns * behind),
                                         .cpu_ns = (int64_t)(ran_ns * fmin(behind, 1))});
    }
    ledger_book_delay(ledger, (struct holder){.program = ledger->nobody}, victim, unexplained);
}

void estimate_from_census(struct ledger *ledger, struct victims victims,
                          const struct census *census)
{
    SCOPED_ARENA(scratch);
    struct estimator e = {&scratch, ledger, victims,
                          .by_cpu = NEW_ARRAY(&scratch, struct runners, ledger->cpus)};

    for (size_t i = 0; i < census->count; i++)
        add_thread(&e, &census->threads[i], census->span_ns);
    for (size_t cpu = 0; cpu < ledger->cpus; cpu++)
        for (size_t v = 0; v < victims.count; v++)
            share_out(ledger, v, e.by_cpu[cpu]);
}
