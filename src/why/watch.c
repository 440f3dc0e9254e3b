#include "why/watch.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/units.h"
#include "machine/cputime.h"
#include "machine/hwloc.h"
#include "waits/estimate.h"
#include "waits/trace.h"
#include "why/causes.h"
#include "why/stalls.h"

#define TIME_BETWEEN_LOOKS (200 * MILLISECOND)

/* Looks take no more than one part in so many of the time. */
enum {
    TIME_OVER_LOOKS = 50
};

/* What the kernel counts for the threads of one victim. */
struct totals {
    struct census census; /* of its processes, while the scheduler is traced */
    struct sched_times of_span;
    int64_t unseen_ns; /* of that CPU time: of threads whose waits are missing */
    struct stalls stalls;

    /*
     * The kernel counts a wait when it ends, and the trace as it goes on. This is how far the trace
     * was ahead when the last span ended.
     */
    int64_t lead_ns;
};

struct watch {
    struct arena arena;
    struct victims victims;
    struct ledger ledger;
    struct trace *trace;      /* or NULL */
    struct error untraced;    /* why there is none */
    struct census everyone;   /* with a trace, it serves only until the first span's first look */
    struct topology topology; /* empty if it is unknown */
    struct totals *totals;    /* one for each victim */
    int64_t began_ns, look_ns;

    struct arena span;
    struct cpu_times cpu_times; /* when that began */
};

static void add_times(struct totals *totals, struct sched_times times)
{
    totals->of_span.ran_ns += times.ran_ns;
    totals->of_span.waited_ns += times.waited_ns;
}

/* What a zombie did last is among the times of the departed. */
static void look_at_victims(struct watch *watch)
{
    SCOPED_ARENA(scratch);
    const struct sched_times *departed = trace_begin_census(&scratch, watch->trace);

    for (size_t v = 0; v < watch->victims.count; v++) {
        struct totals *totals = &watch->totals[v];

        census_take(&totals->census, watch->victims.at[v].processes);
        add_times(totals, departed[v]);
        for (size_t i = 0; i < totals->census.count; i++)
            if (!totals->census.threads[i].status.zombie)
                add_times(totals, totals->census.threads[i].gained);
        trace_consult(watch->trace, v, &totals->census);
    }
}

/* Those that were running before the trace began may keep their CPUs without a single event. */
static void look_at_first_runners(struct watch *watch)
{
    SCOPED_ARENA(scratch);
    struct census *census = &watch->everyone;
    struct pids running = {0};

    for (const struct census_thread *t = census->threads; t < census->threads + census->count; t++)
        if (t->status.state == 'R' && !pids_have(running, t->pid))
            APPEND(&scratch, running.at, running.count, t->pid);
    census_take(census, running);
    trace_find_holders(watch->trace, census);
    census_free(census);
}

static void add_thread(struct totals *totals, const struct census_thread *thread)
{
    add_times(totals, thread->gained);
    totals->of_span.ran_ns += thread->unseen_ns;
    totals->unseen_ns += thread->unseen_ns;
}

static void look_at_everyone(struct watch *watch)
{
    SCOPED_ARENA(scratch);
    const struct census *census = &watch->everyone;

    census_take(&watch->everyone, process_all(&scratch));
    estimate_from_census(&watch->ledger, watch->victims, census);
    for (size_t v = 0; v < watch->victims.count; v++)
        for (size_t i = 0; i < census->count; i++)
            if (pids_have(watch->victims.at[v].processes, census->threads[i].pid))
                add_thread(&watch->totals[v], &census->threads[i]);
}

static void look(struct watch *watch)
{
    const int64_t used_ns = clock_cpu_used();

    victims_refresh(watch->victims);
    if (watch->trace && watch->began_ns && watch->everyone.count)
        look_at_first_runners(watch);
    if (watch->trace)
        look_at_victims(watch);
    else
        look_at_everyone(watch);
    watch->look_ns =
        clock_now() + MAX(TIME_BETWEEN_LOOKS, TIME_OVER_LOOKS * (clock_cpu_used() - used_ns));
}

static void begin_span(struct watch *watch, struct cpu_times now)
{
    arena_free(&watch->span);
    ledger_begin_span(&watch->ledger);
    now.at = arena_copy(&watch->span, now.at, now.count, sizeof *now.at);
    watch->cpu_times = now;
    for (size_t v = 0; v < watch->victims.count; v++) {
        struct totals *totals = &watch->totals[v];

        totals->of_span = (struct sched_times){0};
        totals->unseen_ns = 0;
        totals->stalls = stalls_begin(&watch->span, &watch->victims.at[v]);
    }
}

struct watch *watch_open(struct victims victims)
{
    SCOPED_ARENA(scratch);
    struct watch *watch = memory_checked(calloc(1, sizeof *watch));

    watch->victims = victims;
    watch->totals = NEW_ARRAY(&watch->arena, struct totals, victims.count);
    if (!topology_load(&watch->arena, &watch->topology, &(struct error){0}))
        watch->topology = (struct topology){0};
    ledger_open(&watch->ledger, victims.count);
    watch->trace = trace_open(&watch->ledger, victims, &watch->untraced);
    if (watch->trace)
        census_take(&watch->everyone, process_all(&scratch));
    look(watch);
    if (watch->trace)
        trace_end_span(watch->trace);
    begin_span(watch, cpu_times_read(&scratch));
    watch->began_ns = watch->cpu_times.at_ns;
    return watch;
}

void watch_stop(struct watch *watch)
{
    trace_close(watch->trace);
    watch->trace = NULL;
}

void watch_close(struct watch *watch)
{
    for (size_t v = 0; v < watch->victims.count; v++)
        census_free(&watch->totals[v].census);
    census_free(&watch->everyone);
    watch_stop(watch);
    ledger_close(&watch->ledger);
    arena_free(&watch->span);
    arena_free(&watch->arena);
    free(watch);
}

int64_t watch_step(struct watch *watch)
{
    if (watch->trace)
        trace_keep_up(watch->trace);
    if (clock_now() >= watch->look_ns)
        look(watch);
    return watch->trace ? MIN(watch->look_ns, clock_now() + TRACE_PATIENCE) : watch->look_ns;
}

/* Each CPU's stolen time is shared among those who ran there. */
static void add_cpu_times(struct arena *arena, const struct watch *watch, size_t victim,
                          const struct cpu_times *now, struct explanation *e)
{
    const int64_t wall_ns = now->at_ns - watch->cpu_times.at_ns;

    e->stolen_ns = now->count ? 0 : UNKNOWN;
    for (const struct cpu_time *after = now->at; after < now->at + now->count; after++) {
        uint32_t cpu = after->cpu;
        struct cpu_time before;

        if (cpu >= watch->ledger.cpus ||
            !cpu_times_sum(&watch->cpu_times, (struct cpuset){&cpu, 1}, &before))
            continue;

        const int64_t idle_ns = after->idle_ns - before.idle_ns;
        const double share = (double)causes_own_run_ns(&watch->ledger, victim, cpu) /
                             (double)MAX(wall_ns - idle_ns, 1);
        e->stolen_ns += (int64_t)(fmin(share, 1) * (double)(after->stolen_ns - before.stolen_ns));
        if (2 * idle_ns > wall_ns)
            cpuset_add(arena, &e->spare_cpus, cpu);
    }
}

/* By how much the kernel's total exceeds the charges, beyond the waits that were charged earlier.
 */
static int64_t uncharged_ns(const struct watch *watch, size_t victim)
{
    const struct totals *totals = &watch->totals[victim];
    const int64_t ns = totals->of_span.waited_ns - ledger_charged(&watch->ledger, victim).thread_ns;

    return ns > 0 ? MAX(ns - totals->lead_ns, 0) : ns;
}

static void fit_to_kernel(struct watch *watch, size_t victim)
{
    const int64_t ns = uncharged_ns(watch, victim);

    ledger_fit_edges(&watch->ledger, victim,
                     ns > 0 ? MAX(ns - watch->ledger.forgotten_ns[victim], 0) : ns);
}

/* The kernel's total, and the waits that are not over. */
static int64_t whole_wait_ns(struct watch *watch, size_t victim)
{
    struct totals *totals = &watch->totals[victim];
    const int64_t charged_ns = ledger_charged(&watch->ledger, victim).thread_ns;
    const int64_t whole_ns = charged_ns + MAX(uncharged_ns(watch, victim), 0);

    totals->lead_ns =
        MIN(MAX(totals->lead_ns + whole_ns - totals->of_span.waited_ns, 0), charged_ns);
    return whole_ns;
}

/* A cgroup has the time of processes that came and went without a parent in it. */
static void add_cgroups_time(struct totals *totals, const struct victim *victim)
{
    const int64_t lacking_ns =
        victim->cgroup ? stalls_cpu_ns(&totals->stalls) - totals->of_span.ran_ns : 0;

    if (lacking_ns > CPU_TIME_STEP) {
        totals->of_span.ran_ns += lacking_ns;
        totals->unseen_ns += lacking_ns;
    }
}

static struct explanation explain(struct arena *arena, struct watch *watch, size_t v,
                                  const struct cpu_times *now, struct why *why)
{
    const struct victim *victim = &watch->victims.at[v];
    const struct totals *totals = &watch->totals[v];
    struct explanation e = {
        .name = victim->name,
        .pids = {arena_copy(arena, victim->processes.at, victim->processes.count, sizeof(pid_t)),
                 victim->processes.count},
        .cpu_ns = totals->of_span.ran_ns,
        .cpu_wait_ns = whole_wait_ns(watch, v),
        .is_exact = watch->trace != NULL,
        .blocked_ns = watch->ledger.blocked_ns[v],
    };

    add_cpu_times(arena, watch, v, now, &e);
    stalls_end(arena, &totals->stalls, victim, &e);
    causes_list(arena, &watch->ledger, v, &e);
    if (explanation_hardly_waited(&e, why->wall_ns))
        causes_list_suspects(arena, &watch->ledger, v, &watch->topology, &e);
    if (lost_time_matters(totals->unseen_ns, e.cpu_ns, why->wall_ns))
        warnings_add_about(arena, &why->warnings, WARN_WAIT_MISSED, e.name,
                           "spent %s in threads or children that ended between two looks, and "
                           "their waits are missing. Root gets them all",
                           format_duration(arena, (double)totals->unseen_ns));
    if (!e.is_exact && victim_has_ended(victim))
        warnings_add_about(arena, &why->warnings, WARN_WAIT_MISSED, e.name,
                           "has ended, and what it did after the last look is missing");
    return e;
}

struct why watch_explain(struct arena *arena, struct watch *watch)
{
    look(watch);

    const int64_t lost_ns = watch->trace ? trace_end_span(watch->trace) : 0;
    const struct cpu_times now = cpu_times_read(arena);
    struct why why = {now.at_ns - watch->began_ns, now.at_ns - watch->cpu_times.at_ns,
                      NEW_ARRAY(arena, struct explanation, watch->victims.count),
                      .count = watch->victims.count};

    if (!watch->trace)
        warnings_add(arena, &why.warnings, WARN_ESTIMATED,
                     "the causes are estimated from /proc, and exact ones need the scheduler's "
                     "trace: %s",
                     watch->untraced.message);
    if (lost_ns)
        warnings_add(arena, &why.warnings, WARN_SAMPLES_LOST,
                     "the scheduler's events were lost for %s, and the waits of that time are "
                     "unknown. Leave perfgroup a CPU",
                     format_duration(arena, (double)lost_ns));
    for (size_t v = 0; v < why.count; v++) {
        if (watch->trace && !lost_ns)
            fit_to_kernel(watch, v);
        if (!watch->trace)
            add_cgroups_time(&watch->totals[v], &watch->victims.at[v]);
        why.workloads[v] = explain(arena, watch, v, &now, &why);
    }
    begin_span(watch, now);
    return why;
}
