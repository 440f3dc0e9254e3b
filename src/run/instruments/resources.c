#include "run/instruments/resources.h"

#include <math.h>

#include "isolation/resctrl.h"
#include "run/instruments/controls.h"
#include "run/state/family.h"

/* They go on from a cgroup's figures. */
enum {
    CACHE_OCCUPANCY = CGROUP_FIGURES, /* a level, where all others are running counts */
    MEMORY_TRAFFIC,
    PROCESS_READ_BYTES,
    PROCESS_WRITE_BYTES,
    PROCESS_CPU_TIME, /* of the processes that those two are of */
    WHOLE_CPU_TIME,
    AMOUNTS
};

struct amounts {
    double at[AMOUNTS]; /* NaN where there is no number */
};

struct state {
    bool is_running;               /* the present life has been started, and is not yet in `all` */
    struct amounts at_start, last; /* of the present life */
    struct amounts all, completed; /* sums over lives */
    struct amounts stretched;      /* in all lives, when a stretch was last reported */
    bool known[AMOUNTS];           /* the machine has it */
    bool was_started, was_exiting;
    double kills; /* for lack of memory, whether in the window or not */
};

static void put_storage(struct amounts *amounts, struct process_use use)
{
    amounts->at[PROCESS_CPU_TIME] = use.lacks_storage ? NAN : (double)use.cpu_ns;
    amounts->at[PROCESS_READ_BYTES] = use.lacks_storage ? NAN : (double)use.storage.read;
    amounts->at[PROCESS_WRITE_BYTES] = use.lacks_storage ? NAN : (double)use.storage.written;
}

/* Counters include what the hypervisor took, and the scheduler's figures lack brief processes. */
static double least_cpu_ns(const struct totals *life)
{
    return life->has_cgroup ? (double)life->cpu_ns
                            : fmax((double)life->sched.ran_ns, (double)life->cpu_ns / 2);
}

/* `is_new` says that it has yet to execute its program. */
static struct amounts read_amounts(struct probe p, bool is_new)
{
    const struct member *member = p.member;
    const struct controlled *own = controls_of(p.run, member);
    const bool is_cgroup = cgroup_watch_applies(&member->cgroup);
    struct cgroup_figures figures;
    const bool has_figures = own->cgroup.path && cgroup_read(own->cgroup.path, &figures);
    struct amounts now;

    for (size_t i = 0; i < AMOUNTS; i++)
        now.at[i] = NAN;
    for (enum cgroup_figure i = 0; i < CGROUP_FIGURES; i++)
        if (is_cgroup)
            now.at[i] = is_new ? 0 : cgroup_watch_gain(&member->cgroup, i);
        else if (has_figures)
            now.at[i] = figures.at[i];
    if (own->resctrl.path) {
        const bool is_unused = is_new && member->history.lives <= 1;

        now.at[CACHE_OCCUPANCY] =
            resctrl_statistic(&own->resctrl, "llc_occupancy", member->cpus, is_unused);
        now.at[MEMORY_TRAFFIC] =
            resctrl_statistic(&own->resctrl, "mbm_total_bytes", member->cpus, is_unused);
    }
    if (is_new && !member->client.name)
        put_storage(&now, (struct process_use){0});
    else if (member->life.phase == PHASE_RUNNING && (is_cgroup || !member->client.name))
        put_storage(&now, family_use(member));
    return now;
}

static void start(struct probe p, IGNORED int64_t at_ns)
{
    struct state *state = p.state;
    const bool is_new = p.member->life.phase == PHASE_HELD || p.member->life.whole;

    state->is_running = state->was_started = true;
    state->at_start = read_amounts(p, is_new);
    state->at_start.at[WHOLE_CPU_TIME] = is_new ? 0 : least_cpu_ns(&p.member->meter.life);
    for (size_t i = 0; i < AMOUNTS; i++)
        state->known[i] |= !isnan(state->at_start.at[i]);
    state->at_start.at[CACHE_OCCUPANCY] = 0;
}

static void stop(struct probe p, IGNORED int64_t at_ns)
{
    struct state *state = p.state;

    if (!state->is_running)
        return;
    state->last = read_amounts(p, false);
    state->was_exiting = isnan(state->last.at[PROCESS_READ_BYTES]) &&
                         !p.member->life.counted_to_exit &&
                         !process_live_thread(p.member->life.pid);
}

/* Only rusage has all that a life which has ended has read and written. */
static void settle(struct probe p)
{
    struct state *state = p.state;
    const struct member *member = p.member;

    if (!state->is_running)
        return;
    state->is_running = false;
    if (workload_is_child(member->workload) && !member->client.name &&
        member->life.phase == PHASE_GONE && (member->life.counted_to_exit || state->was_exiting))
        put_storage(&state->last, family_use(member));
    /* At the end of a window, the scheduler is asked after the instruments have stopped. */
    state->last.at[WHOLE_CPU_TIME] = least_cpu_ns(&member->meter.life);
    for (size_t i = 0; i < AMOUNTS; i++) {
        const double gained = state->last.at[i] - state->at_start.at[i];

        state->last.at[i] = gained >= 0 ? gained : NAN; /* AMD's counts can start again */
        state->all.at[i] = state->last.at[i] + (i == CACHE_OCCUPANCY ? 0 : state->all.at[i]);
    }
}

static void complete(struct probe p)
{
    struct state *state = p.state;

    settle(p);
    for (size_t i = 0; i < AMOUNTS; i++)
        state->completed.at[i] += state->last.at[i];
}

static void close_life(struct probe p)
{
    const char *cgroup = controls_of(p.run, p.member)->cgroup.path;
    struct cgroup_figures figures;

    settle(p);
    if (cgroup && cgroup_read(cgroup, &figures))
        ((struct state *)p.state)->kills = figures.at[CGROUP_OOM_KILLS];
}

static const struct {
    const char *name, *unit;
    size_t amount;
} of_groups[] = {
    {"throttled", "ns", CGROUP_THROTTLED},     {"cpu_pressure", "ns", CGROUP_CPU_PRESSURE},
    {"io_pressure", "ns", CGROUP_IO_PRESSURE}, {"memory_pressure", "ns", CGROUP_MEMORY_PRESSURE},
    {"cache_occupancy", "B", CACHE_OCCUPANCY}, {"memory_traffic", "B", MEMORY_TRAFFIC},
};

/* `reason` is for a value that is NaN; or NULL. */
static void add_measure(struct arena *arena, struct measures *measures, const char *name,
                        const char *unit, double value, const char *reason)
{
    struct measure measure =
        measure_of_known(name, unit, isfinite(value) ? llround(value) : UNKNOWN);

    if (measure.reason && reason)
        measure.reason = reason;
    APPEND(arena, measures->at, measures->count, measure);
}

void resources_list_measures(struct arena *arena, const struct workload *workload,
                             struct measures *measures)
{
    SCOPED_ARENA(scratch);

    add_measure(arena, measures, "read_bytes", "B", NAN, NULL);
    add_measure(arena, measures, "write_bytes", "B", NAN, NULL);
    if (!controls_are_set(&workload->controls) && !workload->target.key &&
        !client_in_command(&scratch, workload->argv).runtime)
        return;
    for (size_t i = 0; i < COUNT_OF(of_groups); i++)
        add_measure(arena, measures, of_groups[i].name, of_groups[i].unit, NAN, NULL);
    add_measure(arena, measures, "memory_bandwidth", "B/s", NAN, NULL);
    add_measure(arena, measures, "oom_kills", "", NAN, NULL);
}

/*
 * Without the io controller of a cgroup, there is only what the processes say. One that ended and
 * was not waited for is missing there, which shows in their CPU time.
 */
static void add_storage(struct arena *arena, const struct member *member, struct amounts amounts,
                        struct measures *measures)
{
    const bool by_cgroup =
        cgroup_watch_applies(&member->cgroup) && !isnan(amounts.at[CGROUP_READ_BYTES]);
    const bool is_whole =
        by_cgroup || member->life.childless ||
        amounts.at[PROCESS_CPU_TIME] + 4 * CPU_TIME_STEP > 0.75 * amounts.at[WHOLE_CPU_TIME];
    const double *bytes = &amounts.at[by_cgroup ? CGROUP_READ_BYTES : PROCESS_READ_BYTES];
    const char *reason = "its processes are another user's, or some ended and were not waited for";

    if (member->client.name && !member->cgroup.was_found)
        return;
    add_measure(arena, measures, "read_bytes", "B", is_whole ? bytes[0] : NAN, reason);
    add_measure(arena, measures, "write_bytes", "B", is_whole ? bytes[1] : NAN, reason);
}

static void add_measures(struct probe p, struct arena *arena, struct amounts amounts,
                         struct workload_record *w)
{
    const struct state *state = p.state;

    for (size_t i = 0; i < COUNT_OF(of_groups); i++) {
        const size_t amount = of_groups[i].amount;
        const bool of_watch = amount < CGROUP_FIGURES && cgroup_watch_applies(&p.member->cgroup);

        if (of_watch ? p.member->cgroup.was_found : state->known[amount])
            add_measure(
                arena, &w->measures, of_groups[i].name, of_groups[i].unit, amounts.at[amount],
                !of_watch                    ? NULL
                : amount == CGROUP_THROTTLED ? "its cgroup lacks the cpu controller"
                                             : "the kernel keeps no pressure. Boot with psi=1");
    }
    if (state->known[MEMORY_TRAFFIC])
        add_measure(arena, &w->measures, "memory_bandwidth", "B/s",
                    w->wall_ns > 0 ? amounts.at[MEMORY_TRAFFIC] * 1e9 / (double)w->wall_ns : NAN,
                    NULL);
    if (w->workload->controls.limits.memory_max)
        add_measure(arena, &w->measures, "oom_kills", "", state->kills, NULL);
    add_storage(arena, p.member, amounts, &w->measures);
}

static void report_stretch(struct probe p, struct arena *arena, struct workload_record *w)
{
    struct state *state = p.state;
    const bool is_alive = state->is_running && p.member->life.phase == PHASE_RUNNING;
    struct amounts now = is_alive ? read_amounts(p, false) : state->last;
    struct amounts gained;

    now.at[WHOLE_CPU_TIME] = least_cpu_ns(&p.member->meter.life);
    for (size_t i = 0; i < AMOUNTS; i++) {
        const double of_life = state->is_running ? now.at[i] - state->at_start.at[i] : 0;
        const double total = state->all.at[i] + of_life;

        gained.at[i] = i == CACHE_OCCUPANCY ? now.at[i] : total - state->stretched.at[i];
        gained.at[i] = gained.at[i] < 0 ? 0 : gained.at[i];
        state->stretched.at[i] = total;
    }
    if (state->was_started)
        add_measures(p, arena, gained, w);
}

static void report(struct probe p, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings)
{
    const struct state *state = p.state;
    struct amounts amounts;

    settle(p);
    if (!state->was_started)
        return;
    for (size_t i = 0; i < AMOUNTS; i++)
        amounts.at[i] =
            w->means ? state->completed.at[i] / (double)w->completions : state->all.at[i];
    add_measures(p, arena, amounts, w);
    if (state->kills > 0 && w->workload->controls.limits.memory_max)
        warnings_add_about(arena, warnings, WARN_OUT_OF_MEMORY, w->workload->name,
                           "ran out of memory under its 'memory_max', and the kernel killed a "
                           "process of it. Raise that");
}

const struct instrument resources_instrument = {
    sizeof(struct state), .start = start,      .stop = stop,
    .complete = complete, .close = close_life, .report_stretch = report_stretch,
    .report = report};
