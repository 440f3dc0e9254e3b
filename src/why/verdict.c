#include "why/verdict.h"

#include <sys/param.h>

#include "analysis/finding.h"
#include "base/units.h"
#include "waits/ledger.h"
#include "why/remedy.h"

/* A slowdown below this is negligible, as in a study. */
#define LEAST_SLOWDOWN (1 + DEFAULT_MARGIN)

struct judge {
    struct arena *arena;
    const struct why *why;
    const struct victim *victim;
    struct explanation *e;
};

static void say(const struct judge *j, const char *format, ...) PRINTF_LIKE(2, 3);

static void say(const struct judge *j, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    j->e->verdict = arena_vprintf(j->arena, format, args);
    va_end(args);
}

static const char *time_of(const struct judge *j, int64_t ns)
{
    return format_duration(j->arena, (double)ns);
}

static void blame(const struct judge *j, const struct cause *cause)
{
    struct explanation *e = j->e;
    const char *lead =
        arena_printf(j->arena, "%s %s", e->name, e->is_exact ? "waited" : "seems to have waited");
    const char *share =
        arena_printf(j->arena, "%s, or %.0f%% of its wait", time_of(j, cause->wait_ns),
                     100 * (double)cause->wait_ns / (double)e->cpu_wait_ns);

    switch (cause->kind) {
    case CAUSE_PROCESS:
        say(j, "%s longest behind %s: %s.", lead,
            culprits_title(j->arena, cause->name, cause->pids), share);
        remedy_neighbours(j->arena, j->victim, cause->pids, cause->founder, e);
        break;
    case CAUSE_SELF:
        say(j, "%s longest behind its own threads: %s.", lead, share);
        remedy_own_threads(j->arena, j->victim, e);
        break;
    case CAUSE_QUOTA:
        say(j, "%s longest for its own CPU quota: %s.", lead, share);
        remedy_quota(j->arena, e);
        break;
    case CAUSE_IDLE:
        say(j, "%s longest while its CPU was idle: %s.", lead, share);
        e->advice = "Look for a quota on a cgroup that is hidden from here, and for CPUs that are "
                    "slow to wake.";
        break;
    case CAUSE_UNKNOWN:
        say(j, "%s longest for a reason that perfgroup could not see: %s.", lead, share);
        e->advice = e->is_exact ? "Watch it for longer, and leave perfgroup a CPU."
                                : "Run this as root, to trace the scheduler.";
        break;
    }
}

/* Time that it lost in another way than by waiting for a CPU. */
struct loss {
    int64_t ns;
    const char *how, *advice;
};

static struct loss greatest_loss(const struct explanation *e)
{
    const int64_t memory_ns = e->owns_pressure ? e->memory_pressure_ns : 0;
    const int64_t io_ns = e->owns_pressure ? e->io_pressure_ns : 0;
    const char *for_disk = "Look for who else uses its disk, and test that with --pause.";

    /* Reading back what was evicted is a stall on both, and a stall on the disk is a sleep too. */
    if (e->stolen_ns > MAX(e->blocked_ns, MAX(memory_ns, io_ns)))
        return (struct loss){e->stolen_ns, "to the hypervisor",
                             "Nothing within this machine helps: move it to a quieter host, or to "
                             "dedicated CPUs."};
    if (2 * memory_ns > MAX(e->blocked_ns, io_ns))
        return (struct loss){memory_ns, "in stalls for memory",
                             "Raise its limit on memory, or free some on the machine."};
    if (2 * io_ns > e->blocked_ns)
        return (struct loss){io_ns, "in stalls on the disk", for_disk};
    return (struct loss){e->blocked_ns, "in uninterruptible sleep, which is mostly for a disk",
                         for_disk};
}

static void judge_watch(const struct judge *j)
{
    struct explanation *e = j->e;
    const bool hardly_waited = explanation_hardly_waited(e, j->why->wall_ns);
    const struct loss loss = greatest_loss(e);

    if (lost_time_matters(loss.ns, e->cpu_ns, j->why->wall_ns) &&
        (hardly_waited || loss.ns > e->cpu_wait_ns)) {
        say(j, "%s %s %s %s.", e->name,
            hardly_waited ? "hardly waited for a CPU, but lost"
                          : "waited for a CPU, but lost more:",
            time_of(j, loss.ns), loss.how);
        e->advice = loss.advice;
    } else if (!hardly_waited) {
        const bool is_waking = e->causes->kind == CAUSE_IDLE && e->causes->wait_ns < e->cpu_ns;

        blame(j, &e->causes[is_waking]);
    } else if (!e->cpu_ns) {
        say(j, "%s neither ran nor waited for a CPU: it was asleep, or stopped.", e->name);
        e->advice = "Watch it while it has work.";
    } else {
        say(j, "%s hardly waited for a CPU.", e->name);
        e->advice = "To see where its own time goes, use 'perfgroup top'.";
        if (!e->proof)
            remedy_suspect(j->arena, j->victim, e);
    }
}

/* Whether the added wait makes up at least half of the slowdown. */
static bool waiting_explains(const struct proof *proof)
{
    const double runnable_ns = proof->running.cpu_ns + proof->running.cpu_wait_ns;

    return 2 * proof->added_wait_ns.value > (1 - 1 / proof->slowdown.value) * runnable_ns;
}

/* With any of these, the true slowdown may be far greater than the figure. */
static bool may_hide_slowdown(const struct judge *j)
{
    const struct warnings warnings = j->why->warnings;

    for (const struct warning *w = warnings.at; w < warnings.at + warnings.count; w++)
        if ((!w->subject || same(w->subject, j->e->name)) &&
            (w->code == WARN_UNSETTLED || w->code == WARN_NOT_IN_FORCE ||
             w->code == WARN_PROGRESS_MISLEADS))
            return true;
    return false;
}

static void judge_proof(const struct judge *j)
{
    struct explanation *e = j->e;
    const struct proof *proof = e->proof;
    const struct estimate slowdown = proof->slowdown;
    const char *figure =
        arena_printf(j->arena, "%.2f (%.2f .. %.2f)", slowdown.value, slowdown.low, slowdown.high);
    const double added_wait_ns = proof->added_wait_ns.value;
    const bool adds_wait =
        proof->added_wait_ns.low > 0 &&
        lost_time_matters((int64_t)added_wait_ns, (int64_t)proof->running.cpu_ns, SECOND);
    const bool is_slower = slowdown.low > 1 && slowdown.value >= LEAST_SLOWDOWN;
    const bool seems_negligible = slowdown.high < LEAST_SLOWDOWN;

    if (is_slower)
        say(j, "%s slows %s by a factor of %s.", j->why->paused_name, e->name, figure);
    else if (adds_wait)
        say(j,
            "%s makes %s wait %s longer in each second, but is not shown to lower its rate of "
            "work by 5%%.",
            j->why->paused_name, e->name, time_of(j, (int64_t)added_wait_ns));
    else if (seems_negligible && !may_hide_slowdown(j))
        say(j, "%s does not slow %s by as much as 5%%: the factor is %s.", j->why->paused_name,
            e->name, figure);
    else
        say(j, "The pauses cannot tell whether %s slows %s: the factor is %s.", j->why->paused_name,
            e->name, figure);

    if (is_slower ? waiting_explains(proof) : adds_wait)
        remedy_neighbours(j->arena, j->victim, j->why->paused, 0, e);
    else if (is_slower)
        remedy_distant_neighbours(j->arena, j->victim, j->why->paused, e);
    else if (!seems_negligible)
        e->advice = "Raise --duration, to learn more.";
    else
        e->advice = may_hide_slowdown(j) ? "Mend what the warning names, which may hide a slowdown."
                                         : "Try another neighbour.";
}

void verdicts_add(struct arena *arena, struct victims victims, struct why *why)
{
    for (size_t v = 0; v < why->count; v++) {
        const struct judge judge = {arena, why, &victims.at[v], &why->workloads[v]};

        if (judge.e->proof && judge.e->proof->blocks)
            judge_proof(&judge);
        else
            judge_watch(&judge);
    }
}
