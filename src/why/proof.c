#include "why/proof.h"

#include <math.h>

#include "analysis/whole_run.h"
#include "base/units.h"
#include "perf/event.h"
#include "waits/ledger.h"

static struct whole_run analyse(struct arena *arena, const struct trial_subject *subject,
                                enum progress_source source)
{
    const struct workload sides[PARTS] = {[NEIGHBOURS_PART].role = ROLE_BACKGROUND};
    struct workload_record workloads[PARTS] = {{.workload = &sides[VICTIM_PART]},
                                               {.workload = &sides[NEIGHBOURS_PART]}};
    struct progress_record progress[PARTS] = {subject->odometer.sources[source]};
    struct switchback_record switchback = subject->records[source];
    const struct record record = {
        .workloads = workloads, .count = PARTS, .switchback = &switchback};

    switchback.progress = progress;
    switchback.workloads = PARTS;
    return whole_run_of(arena, &record, VICTIM_PART);
}

/* Of one side, over all periods of one kind, without their washouts. */
static struct rates rates_of(const struct switchback_record *record, size_t alone, size_t side)
{
    struct rates sums = {0};
    double seconds = 0;

    for (size_t b = 0; b < record->count; b++) {
        const struct period_part *part = block_part(&record->blocks[b], alone, side);
        const struct stretch stretch = part_stretch(part, WASHOUT_QUARTERS);

        sums.progress += stretch.progress;
        sums.cpu_ns += (double)part->cpu_ns;
        sums.cpu_wait_ns += (double)part->cpu_wait_ns;
        seconds += (double)stretch.wall_ns / SECOND;
    }
    return (struct rates){sums.progress / seconds, sums.cpu_ns / seconds,
                          sums.cpu_wait_ns / seconds};
}

static double wait_rate(const struct period_block *block, size_t alone)
{
    const struct period_part *part = block_part(block, alone, VICTIM_PART);

    return stretch_rate(
        (struct stretch){(double)part->cpu_wait_ns, part_stretch(part, WASHOUT_QUARTERS).wall_ns});
}

static struct estimate added_wait_in(struct arena *arena, const struct switchback_record *record)
{
    double *differences = NEW_ARRAY(arena, double, record->count);

    for (size_t b = 0; b < record->count; b++)
        differences[b] = wait_rate(&record->blocks[b], ALL_TOGETHER) -
                         wait_rate(&record->blocks[b], VICTIM_PART);
    return estimate_mean((struct sample){differences, .count = record->count});
}

static void doubt_figure(struct arena *arena, const struct proof *proof, enum pace pace,
                         const char *name, struct warnings *warnings)
{
    if (!event_measures_work((struct events){0}, proof->progress))
        warnings_add_about(
            arena, warnings, WARN_PROGRESS_MISLEADS, name,
            "has '%s' as its progress, and that hides an effect through caches. Give "
            "--progress an event that counts its work",
            proof->progress);
    if (pace_is_unsettled(pace))
        warnings_add_about(arena, warnings, WARN_UNSETTLED, name,
                           "still changed its rate when periods of %s ended, so its true slowdown "
                           "may be far greater. Raise --period and --duration",
                           format_duration(arena, (double)proof->period_ns));
}

/* By the first way of counting its progress that gives a figure. */
static struct proof prove(struct arena *arena, const struct pause_trial *trial, size_t victim,
                          struct warnings *warnings)
{
    const struct trial_subject *subject = &trial->subjects[victim];
    const char *name = trial->victims.at[victim].name;
    struct proof proof = {NO_ESTIMATE, .period_ns = trial->period_ns};

    for (enum progress_source source = 0; source < PROGRESS_SOURCES && !proof.blocks; source++) {
        if (!subject->odometer.sources[source].source)
            continue;
        proof.progress = subject->odometer.sources[source].source;
        proof.unit = subject->odometer.sources[source].unit;
        proof.paused = rates_of(&subject->records[source], VICTIM_PART, VICTIM_PART);
        proof.running = rates_of(&subject->records[source], ALL_TOGETHER, VICTIM_PART);

        const struct whole_run run = analyse(arena, subject, source);
        if (run.count > 1) {
            proof.blocks = run.count;
            proof.added_wait_ns = added_wait_in(arena, &subject->records[source]);
            proof.slowdown = blocks_slowdown(run.at, run.count);
            doubt_figure(arena, &proof, run.usable.pace, name, warnings);
        }
    }
    if (!proof.blocks && trial->blocks > 1)
        warnings_add_about(arena, warnings, WARN_NO_PROGRESS, name,
                           "has no slowdown, since its progress (%s) was absent or came in bursts. "
                           "Does it get its work from a paused process? If not, raise --period, or "
                           "give --progress an event that counts its work",
                           proof.progress);
    return proof;
}

static void warn_of_children(struct arena *arena, const struct pause_trial *trial, struct why *why)
{
    for (size_t i = 0; i < why->paused.count; i++) {
        const struct pids children = process_children(arena, why->paused.at[i]);

        for (size_t c = 0; c < children.count; c++)
            if (!pids_have(why->paused, children.at[c]) &&
                victims_owner(trial->victims, children.at[c], NO_VICTIM) == NO_VICTIM)
                warnings_add(arena, &why->warnings, WARN_SKIPPED,
                             "pid %d has children, which were not paused. Name them too, if they "
                             "do its work",
                             why->paused.at[i]);
    }
}

static void doubt_pauses(struct arena *arena, const struct pause_trial *trial, struct why *why)
{
    const struct rates paused = rates_of(trial->subjects->records, VICTIM_PART, NEIGHBOURS_PART);

    if (trial->lacks_work)
        warnings_add(arena, &why->warnings, WARN_NO_EFFECT,
                     "the pauses ended after %zu block%s, since each of the processes had ended or "
                     "was stopped already",
                     trial->blocks, plural(trial->blocks));
    else if (trial->blocks < 2)
        warnings_add(arena, &why->warnings, WARN_NO_PROGRESS,
                     "there is no slowdown, since that takes two whole blocks. Let it run longer");
    if (paused.cpu_ns > MOST_CPU_WHILE_PAUSED * SECOND)
        warnings_add(arena, &why->warnings, WARN_NOT_IN_FORCE,
                     "the processes went on working while they were paused, so the slowdown is too "
                     "low. Does something continue them?");
    warn_of_children(arena, trial, why);

    const struct pids left = pausing_newly_stopped(arena, &trial->pausing);
    for (size_t i = 0; i < left.count; i++)
        warnings_add(arena, &why->warnings, WARN_SUSPENDED,
                     "pid %d is stopped now, but not by perfgroup. 'kill -CONT %d' continues it",
                     left.at[i], left.at[i]);
}

static const char *name_of(struct arena *arena, struct pids pids)
{
    struct strings commands = {0};
    struct process process;

    for (size_t i = 0; i < pids.count; i++)
        if (process_read(pids.at[i], &process))
            strings_include(arena, &commands, process.command);
    return culprits_title(arena, commands.count ? strings_join(arena, commands, " + ") : "?", pids);
}

void proof_add(struct arena *arena, const struct pause_trial *trial, struct why *why)
{
    why->paused = trial->pausing.pids;
    why->paused_name = name_of(arena, why->paused);
    doubt_pauses(arena, trial, why);
    for (size_t v = 0; v < why->count; v++) {
        const struct proof proof = prove(arena, trial, v, &why->warnings);

        why->workloads[v].proof = arena_copy(arena, &proof, 1, sizeof proof);
    }
}
