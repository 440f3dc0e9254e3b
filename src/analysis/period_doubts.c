#include "analysis/period_doubts.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/inference.h"
#include "base/stats.h"
#include "base/units.h"
#include "machine/cputime.h"

/* Of a workload's blocks, or of its time. */
#define MOST_SILENCE 0.05
#define MOST_UNEVEN_LOAD 0.04

struct case_of_doubt {
    struct arena *arena;
    const struct switchback_record *switchback;
    size_t workload;
    const struct whole_run *run;
    struct trial_result *trial;
    const char *period; /* the length of the last, as text */
};

static void doubt_about(const struct case_of_doubt *c, enum warning_code code, const char *format,
                        ...) PRINTF_LIKE(3, 4);

static void doubt_about(const struct case_of_doubt *c, enum warning_code code, const char *format,
                        ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    warnings_add_about(c->arena, &c->trial->warnings, code,
                       c->trial->condition->members[c->workload].name, "%s",
                       arena_vprintf(&scratch, format, args));
    va_end(args);
    doubts_add(&c->trial->observations[c->workload].doubts, doubt(code));
}

static void explain_lack(const struct case_of_doubt *c)
{
    const char *source = c->switchback->progress[c->workload].source;
    const bool by_io = same(source, PROGRESS_BY_IO);

    if (!c->switchback->count)
        doubt_about(c, WARN_NO_PROGRESS,
                    "has no figure, since the run had no whole block. Raise --duration");
    else if (c->run->usable.pace == PACE_ABSENT)
        doubt_about(
            c, WARN_NO_PROGRESS,
            "has no figure, since it made no progress: %s. Name an event that counts its "
            "work as its 'progress', or leave out --switchback. If it is only load, give it "
            "'background = true'",
            by_io ? "it read and wrote nothing" : "its event counted nothing");
    else
        doubt_about(
            c, WARN_NO_PROGRESS,
            "has no figure, since its progress (%s) comes in bursts, even in periods of %s. "
            "Give --switchback longer ones, name an event that counts its work as its "
            "'progress', or leave out --switchback",
            by_io ? "io, which leaves out send, recv and mapped files" : source, c->period);
}

/*
 * A process that is not pinned takes the CPU of a paused workload, and the victim's when there is
 * none. That would be taken for the neighbour's doing.
 */
static void judge_uneven_load(const struct case_of_doubt *c)
{
    struct moments gaps = {0}, waits = {0}, steps = {0};

    for (size_t i = 0; i < c->run->count; i++) {
        const struct period_block *block = &c->switchback->blocks[c->run->at[i].block];
        const struct period_part *alone = block_part(block, c->workload, c->workload);
        const struct period_part *mixed = block_part(block, ALL_TOGETHER, c->workload);
        const struct period_part *worse = mixed->other_load > alone->other_load ? mixed : alone;
        const double wall_ns = (double)part_stretch(worse, WASHOUT_QUARTERS).wall_ns;

        if (isnan(mixed->other_load + alone->other_load))
            continue;
        moments_add(&gaps, mixed->other_load - alone->other_load);
        moments_add(&waits,
                    worse->cpu_wait_ns != UNKNOWN ? (double)worse->cpu_wait_ns / wall_ns : 1);
        /* Where a CPU is partly idle, the kernel's steps make up a little load. */
        moments_add(&steps, 0.5 * CPU_TIME_STEP / wall_ns);
    }
    if (gaps.count < 2 || waits.mean < MOST_UNEVEN_LOAD ||
        fabs(gaps.mean) < MOST_UNEVEN_LOAD + steps.mean ||
        student_tails(gaps.mean * sqrt((double)gaps.count) / fmax(moments_deviation(&gaps), 1e-9),
                      gaps.count - 1) > RISK)
        return;
    doubt_about(
        c, WARN_UNEVEN_LOAD,
        "lost %.0f%% more of its CPUs to other load %s, so its slowdown is too %s. Pin that "
        "load elsewhere, or end it",
        100 * fabs(gaps.mean), gaps.mean > 0 ? "in the mix than alone" : "alone than in the mix",
        gaps.mean > 0 ? "high" : "low");
}

void periods_add_doubts(struct arena *arena, const struct record *record, size_t workload,
                        const struct whole_run *run, struct trial_result *trial)
{
    SCOPED_ARENA(scratch);
    const struct switchback_record *switchback = record->switchback;
    const size_t usable = run->usable.count;
    const int64_t period_ns = switchback_period_ns(switchback);
    const struct case_of_doubt c = {
        arena, switchback, workload, run, trial, format_duration(&scratch, (double)period_ns)};

    if (!run->count) {
        explain_lack(&c);
        return;
    }
    if (pace_is_unsettled(run->usable.pace))
        doubt_about(&c, WARN_UNSETTLED,
                    "still changed its rate when periods of %s ended, so its true slowdown may be "
                    "far greater. Give --switchback longer periods and the run more time, or make "
                    "whole runs",
                    c.period);
    if ((double)run->silent > MOST_SILENCE * (double)usable)
        doubt_about(&c, WARN_NO_PROGRESS,
                    "made no progress in %zu of %zu blocks, so its figure lacks that part of its "
                    "run. Name an event that counts all its work as its 'progress'",
                    run->silent, usable);
    if (run->usable.first && run->usable.work < 0.9 * switchback->progress[workload].of_completion)
        doubt_about(&c, WARN_PARTIAL,
                    "has a figure that lacks the start of its run, when the periods were still too "
                    "short. Give --switchback=%s, or the run more time",
                    arena_printf(&scratch, "%" PRId64 "ms", period_ns / MILLISECOND));
    if (run->keeps_crowded)
        doubt_about(&c, WARN_OTHER_LOAD,
                    "lost CPU time to other load in %zu of %zu blocks, which are too many to leave "
                    "out. Use quieter CPUs",
                    run->crowded, usable);
    judge_uneven_load(&c);
}
