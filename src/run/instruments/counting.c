#include "run/instruments/counting.h"

#include <errno.h>
#include <sys/param.h>

#include "machine/affinity.h"
#include "perf/presence.h"
#include "run/state/family.h"

static bool attach_threads(struct member *member, struct pids tids, bool descendants,
                           struct error *err)
{
    for (size_t i = 0; i < tids.count; i++)
        if (!meter_attach(&member->meter, THREAD_TARGET(tids.at[i]),
                          (struct counting){.descendants = descendants}, err) &&
            errno != ESRCH)
            return false;
    return true;
}

/* Those that need events of their own: all that a process has before they can be inherited. */
static struct pids threads_of(struct arena *arena, const struct run *run, struct member *member)
{
    struct pids all = {0};

    if (workload_is_child(member->workload) || run->plan->counting.no_descendants)
        return (struct pids){&member->life.pid, 1};

    const struct pids processes = family_processes(arena, member);
    for (size_t p = 0; p < processes.count; p++) {
        const struct pids threads = process_threads(arena, processes.at[p]);

        for (size_t t = 0; t < threads.count; t++)
            APPEND(arena, all.at, all.count, threads.at[t]);
    }
    return all;
}

/*
 * A thread that is born while we attach has inherited counters or not, depending on its parent, and
 * nothing tells which. So start over until a pass sees no birth.
 */
static bool attach_counters(struct run *run, struct member *member, struct error *err)
{
    enum {
        MOST_ATTEMPTS = 50
    };

    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        SCOPED_ARENA(scratch);
        const struct pids tids = threads_of(&scratch, run, member);
        size_t known = 0;

        meter_detach(&member->meter);
        if (!attach_threads(member, tids, !run->plan->counting.no_descendants, err))
            return false;

        const struct pids now = threads_of(&scratch, run, member);
        while (known < now.count && pids_have(tids, now.at[known]))
            known++;
        if (known == now.count)
            return member->meter.count ||
                   FAIL(err, STATUS_FAILED, "process %d has ended. Look it up with ps",
                        member->life.pid);
    }
    member_warn(member, WARN_UNDERCOUNTED,
                "started threads all the while that perfgroup attached; a few may be missed");
    return true;
}

static bool open_counters(struct probe p, struct error *err)
{
    const struct counting_rules *rules = &p.run->plan->counting;
    const struct counting counting = {
        .from_exec = true, .descendants = !rules->no_descendants, .per_task = rules->per_process};

    if (cgroup_watch_applies(&p.member->cgroup))
        return p.member->cgroup.is_awaited ||
               cgroup_watch_count(&p.member->cgroup, &p.member->meter, err);
    if (!workload_is_child(p.member->workload))
        return attach_counters(p.run, p.member, err);
    return rules->per_process
               ? meter_attach_by_cpu(&p.member->meter, p.member->life.pid, p.member->cpus, counting,
                                     err)
               : meter_attach(&p.member->meter, THREAD_TARGET(p.member->life.pid), counting, err);
}

static void close_counters(struct probe p)
{
    meter_detach(&p.member->meter);
}

const struct instrument counters_instrument = {.open = open_counters, .close = close_counters};

static bool wants_samples(const struct run *run, IGNORED const struct member *member)
{
    return run->sink->recorder;
}

static bool open_samples(struct probe p, struct error *err)
{
    SCOPED_ARENA(scratch);

    return (*(struct sampler **)p.state =
                sampler_open(p.run->sink->recorder, p.member->index,
                             threads_of(&scratch, p.run, p.member), p.member->cpus, err));
}

static void start_samples(struct probe p, int64_t at_ns)
{
    sampler_open_window(*(struct sampler **)p.state, at_ns);
}

static void stop_samples(struct probe p, int64_t at_ns)
{
    sampler_close_window(*(struct sampler **)p.state, at_ns);
}

static void close_samples(struct probe p)
{
    sampler_close(*(struct sampler **)p.state);
}

const struct instrument samples_instrument = {
    sizeof(struct sampler *), wants_samples, open_samples, start_samples, stop_samples,
    .close = close_samples};

struct affinity_watch {
    struct presence presence;
    int64_t all_ns, elsewhere_ns; /* of its CPU time */
    bool moved;                   /* its affinity was seen to reach outside its CPUs */
};

/* --per-process notices by itself. */
static bool wants_affinity_watch(const struct run *run, const struct member *member)
{
    return !run->plan->counting.per_process && !member->client.name &&
           !cgroup_watch_applies(&member->cgroup) &&
           member->cpus.count < run->supervisor->online_count;
}

static bool open_affinity_watch(struct probe p, IGNORED struct error *err)
{
    if (p.member->meter.layout->group_count && workload_is_child(p.member->workload))
        presence_open(&((struct affinity_watch *)p.state)->presence, p.member->life.pid,
                      p.member->cpus, !p.run->plan->counting.no_descendants);
    return true;
}

/* The presence is read after the counters, so only time elsewhere puts those ahead of it. */
static void stop_affinity_watch(struct probe p, IGNORED int64_t at_ns)
{
    SCOPED_ARENA(scratch);
    struct affinity_watch *where = p.state;
    const int64_t present_ns = presence_ns(&where->presence);

    where->all_ns += p.member->meter.life.cpu_ns;
    if (present_ns != UNKNOWN)
        where->elsewhere_ns += MAX(p.member->meter.life.cpu_ns - present_ns, 0);
    else
        where->moved |= !cpuset_within(affinity_get(&scratch, p.member->life.pid), p.member->cpus);
}

static void close_affinity_watch(struct probe p)
{
    presence_close(&((struct affinity_watch *)p.state)->presence);
}

static void report_affinity_watch(struct probe p, struct arena *arena, struct workload_record *w,
                                  struct warnings *warnings)
{
    const struct affinity_watch *where = p.state;
    const char *cpus = cpuset_format(arena, w->cpus);

    if (w->cpus.count && where->elsewhere_ns > MAX(where->all_ns / 50, MILLISECOND))
        warnings_add_about(arena, warnings, WARN_MOVED, w->workload->name,
                           "did %.0f%% of its work on other CPUs than %s. Give it the CPUs that it "
                           "chooses, with -c",
                           100 * (double)where->elsewhere_ns / (double)where->all_ns, cpus);
    else if (w->cpus.count && where->moved)
        warnings_add_about(arena, warnings, WARN_MOVED, w->workload->name,
                           "had its affinity changed, and may have run on other CPUs than %s",
                           cpus);
}

const struct instrument affinity_watch_instrument = {
    sizeof(struct affinity_watch), wants_affinity_watch,          open_affinity_watch,
    .stop = stop_affinity_watch,   .close = close_affinity_watch, .report = report_affinity_watch};
