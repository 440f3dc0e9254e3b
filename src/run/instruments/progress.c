#include "run/instruments/progress.h"

#include <math.h>
#include <sys/wait.h>

#include "run/state/family.h"
#include "run/state/run.h"

/* In CPUs. A workload that keeps more busy has threads that may wait for each other. */
#define SEVERAL_THREADS 1.2

static bool is_wanted(const struct run *run, const struct member *member)
{
    return run->plan->switchback.period_ns && workload_is_measured(member->workload);
}

/* NULL for bytes. */
static const struct layout_entry *entry_of(const struct member *member)
{
    const char *named = member->workload->progress;
    const struct layout *layout = member->meter.layout;

    for (const struct layout_entry *e = layout->entries; e < layout->entries + layout->count; e++)
        if (same(e->event->name, named ? named : "instructions") && (named || e->opens))
            return e;
    return NULL;
}

/* Each stretch is scaled by its own share of the time, if the counter was multiplexed. */
static void add_events(const struct run *run, struct member *member)
{
    struct progress *progress = &member->progress;
    const struct reading now =
        member->meter.total.readings[progress->entry - member->meter.layout->entries];
    struct count count = progress->entry->blank;

    count_settle(&count, reading_since(now, progress->reading), true);
    if (!count_has_value(&count) || !run->released_ns)
        return;
    progress->total += (double)count.value;
    progress->reading = now;
}

/* A parent is read before its children, so one that it reaps meanwhile is missed, and only once. */
static void add_bytes(struct member *member)
{
    SCOPED_ARENA(scratch);
    struct progress *progress = &member->progress;
    const struct pids processes =
        member->life.phase == PHASE_RUNNING ? family_processes(&scratch, member) : (struct pids){0};
    int64_t bytes = progress->reaped_bytes;

    for (size_t i = 0; i < processes.count; i++)
        bytes += process_transferred(processes.at[i]);
    progress->total = fmax(progress->total, (double)bytes);
}

double progress_read(const struct run *run, struct member *member)
{
    if (member->progress.entry)
        add_events(run, member);
    else if (member->progress.is_counted)
        add_bytes(member);
    return member->progress.total;
}

/* Only root may read the bytes of a process that has ended. But they pass to whoever reaps it. */
void progress_reap(struct member *owner, pid_t pid, int *status, struct rusage *rusage)
{
    const bool is_needed = owner && owner->progress.is_counted && !owner->progress.entry;
    const int64_t before = is_needed ? process_own_transferred().after_asking : 0;

    wait4(pid, status, 0, rusage);
    if (is_needed)
        owner->progress.reaped_bytes += process_own_transferred().before_asking - before;
}

struct progress_record progress_describe(const struct member *member)
{
    const struct progress *progress = &member->progress;
    const size_t completions = member->history.completions.count;

    if (!progress->is_counted)
        return (struct progress_record){.of_completion = NAN};
    return (struct progress_record){progress->entry ? progress->entry->event->name : PROGRESS_BY_IO,
                                    progress->entry ? progress->entry->event->unit : "B",
                                    completions ? progress->completed / (double)completions : NAN};
}

struct state {
    double at_start;          /* of the present life */
    double first, most_later; /* the progress of its first completion, and of any other */
};

static bool open_life(struct probe p, struct error *err)
{
    struct progress *progress = &p.member->progress;
    const char *named = p.member->workload->progress;

    progress->is_counted = true;
    progress->entry = entry_of(p.member);
    ((struct state *)p.state)->at_start = progress_read(p.run, p.member);
    if (!named || same(named, PROGRESS_BY_IO) || (progress->entry && progress->entry->opens))
        return true;
    return FAIL(err, STATUS_FAILED, "its 'progress' cannot be counted here. Give io");
}

static void complete(struct probe p)
{
    struct state *state = p.state;
    const double gained = progress_read(p.run, p.member) - state->at_start;

    p.member->progress.completed += gained;
    if (p.member->history.completions.count == 1)
        state->first = gained;
    else
        state->most_later = fmax(state->most_later, gained);
}

static void report(struct probe p, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings)
{
    const struct state *state = p.state;
    const struct progress *progress = &p.member->progress;

    if (p.member->history.completions.count > 2 && state->most_later < state->first / 5)
        warnings_add_about(arena, warnings, WARN_UNLIKE_WORK, w->workload->name,
                           "does less work when it is restarted than in its first start, so it "
                           "keeps some state. Reset that in its 'prepare', or keep it in "
                           "$PERFGROUP_TMP");
    if (progress->entry && strstr(progress->entry->event->name, "inst") &&
        (double)p.member->meter.total.cpu_ns >
            SEVERAL_THREADS * (double)(p.member->meter.total.wall_ns - p.member->pause.all_ns))
        warnings_add_about(arena, warnings, WARN_PROGRESS_MISLEADS, w->workload->name,
                           "runs several threads at once. If they spin while they wait for each "
                           "other, instructions count that as progress, and hide a slowdown. Check "
                           "with 'progress = \"io\"', or with whole runs");
}

const struct instrument progress_instrument = {sizeof(struct state), is_wanted, open_life,
                                               .complete = complete, .report = report};
