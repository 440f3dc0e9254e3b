#include "analysis/restarts.h"

#include <math.h>

#include "analysis/baseline.h"
#include "base/clock.h"
#include "base/units.h"

/* A first start is always a little slower. These are the time and the factors that matter. */
#define COLD_START (3.0 * MILLISECOND)
#define LEAST_BIAS 1.1
#define PLAIN_BIAS 2.0

/* A cold cache does not take this many times the CPU time, and that much more. */
#define WORK_DONE_ONCE 5.0
#define LEAST_WORK_DONE_ONCE (50 * MILLISECOND)

/* How many times its wall time a workload must take to be starved, and how many restarts too. */
#define STARVATION 8.0

/* The neighbours of a workload whose restarts are unlike its first start have another load too. */
static void doubt_all(struct mix_summary *mix, enum warning_code code)
{
    FOR_EACH_MEASURED (member, mix)
        doubts_add(&member->doubts, doubt(code));
}

/*
 * The logarithm of the factor by which first starts have raised the mean alone above the restarts
 * in the mix. A neighbour can make a first start slow, but no restart faster than a start alone.
 * State slows the first start of every run, so the quicker of the two shows what it costs. A wait
 * for a CPU is no state, and all of a run's may have fallen in its first start.
 */
static double first_start_bias(const struct observation *alone, const struct observation *mixed,
                               size_t measure)
{
    const bool is_wall = measure == WALL_MEASURE;
    const struct start_times before = is_wall ? alone->wall : alone->usage;
    const struct start_times after = is_wall ? mixed->wall : mixed->usage;
    const double count = (double)mixed->completions;

    if (mixed->completions < 2 || isnan(before.first_ns + after.first_ns))
        return NAN;

    const double later = (after.mean_ns * count - after.first_ns) / (count - 1);
    const double first = fmin(before.first_ns - (is_wall ? alone->waited_ns : 0), after.first_ns);
    const double excess = first - COLD_START - later;
    const double explained = later + excess / fmax((double)alone->completions, 1);
    return log(fmax(fmin(explained, before.mean_ns), 1) / fmax(later, 1));
}

static bool restarts_do_less(const struct results *results, const struct mix_summary *mix,
                             size_t index, size_t measure)
{
    SCOPED_ARENA(scratch);
    double *biases = NULL;
    size_t count = 0;
    double least = INFINITY;

    for (size_t r = 0; r < mix->trials.count; r++) {
        const struct trial_result *trial = mix->trials.at[r];
        const struct trial_result *solo = results_solo(results, trial, index);
        const double bias =
            solo ? first_start_bias(solo->observations, &trial->observations[index], measure) : NAN;

        if (isnan(bias))
            continue;
        APPEND(&scratch, biases, count, bias);
        least = fmin(least, bias);
    }

    const struct evidence evidence = evidence_of((struct sample){biases, .count = count}, 0);
    return evidence.mean > log(LEAST_BIAS) &&
           (evidence_chance(evidence) <= RISK || least > log(PLAIN_BIAS));
}

static void judge_state_within_runs(struct arena *arena, struct summary *summary,
                                    struct mix_summary *mix, const struct member_summary *member)
{
    const size_t index = (size_t)(member - mix->members);
    const bool computes =
        member->changes[CPU_MEASURE].before > member->changes[WALL_MEASURE].before / 5;

    if (!restarts_do_less(summary->results, mix, index, WALL_MEASURE) &&
        !(computes && restarts_do_less(summary->results, mix, index, CPU_MEASURE)))
        return;
    doubt_all(mix, WARN_UNLIKE_WORK);
    warnings_add_about(
        arena, &summary->warnings, WARN_UNLIKE_WORK, member->name,
        "does less work when it is restarted than in the first start of a run, so it "
        "keeps some state. Reset that in its 'prepare', or keep it in $PERFGROUP_TMP");
}

/* The CPU time of a workload's very first start in the study, and of the starts after it. */
struct career {
    double first_ns, most_later_ns;
    size_t later_runs;
};

static const char *career_key(struct arena *arena, const struct trial_result *trial, size_t index)
{
    const struct observation *observation = &trial->observations[index];

    return arena_printf(arena, "%s\n%s\n%s\n%s", observation->alone->members->name,
                        observation->command, condition_variant(trial->condition),
                        params_format(arena, *observation->alone->params));
}

static struct map survey_careers(struct arena *arena, const struct results *results)
{
    struct map careers = {0};

    for (size_t t = 0; t < results->runs.timed.count; t++) {
        const struct trial_result *trial = results->runs.timed.at[t];

        for (size_t i = 0; i < trial->count; i++) {
            SCOPED_ARENA(scratch);
            const struct observation *observation = &trial->observations[i];

            if (trial->failure || isnan(observation->usage.first_ns))
                continue;

            void **place = map_pointer(arena, &careers, text_key(career_key(&scratch, trial, i)));
            if (!*place) {
                *place =
                    arena_copy(arena, &(struct career){.first_ns = observation->usage.first_ns}, 1,
                               sizeof(struct career));
                continue;
            }

            struct career *career = *place;
            career->first_ns = fmax(career->first_ns, i == 0 ? trial->warm_up_cpu_ns : 0);
            career->most_later_ns = fmax(career->most_later_ns, observation->usage.first_ns);
            career->later_runs++;
        }
    }
    return careers;
}

/* As make does: the warm-up builds, and every run after it finds nothing to do. */
static void judge_state_across_runs(struct arena *arena, struct summary *summary,
                                    const struct career *career, struct mix_summary *mix,
                                    const struct member_summary *member)
{
    SCOPED_ARENA(scratch);

    if (!career || career->later_runs < 2 ||
        career->first_ns < WORK_DONE_ONCE * career->most_later_ns ||
        career->first_ns < career->most_later_ns + LEAST_WORK_DONE_ONCE)
        return;
    doubt_all(mix, WARN_UNLIKE_WORK);
    warnings_add_about(
        arena, &summary->warnings, WARN_UNLIKE_WORK, member->name,
        "took %s of CPU time when it first ran, and at most %s since, so it keeps some "
        "state. Reset that in its 'prepare'; or run it once before the study",
        format_duration(&scratch, career->first_ns),
        format_duration(&scratch, career->most_later_ns));
}

/* A long wait for a CPU that the two share is the scheduler's choice, and a true slowdown. */
static bool is_starved_by(const struct results *results, const struct trial_result *trial,
                          size_t victim, size_t other)
{
    SCOPED_ARENA(scratch);
    const struct observation *waiting = &trial->observations[victim];
    const struct observation *busy = &trial->observations[other];

    if (waiting->completions > 1 || (double)busy->completions < STARVATION ||
        !results_solo(results, trial, victim) || !results_solo(results, trial, other))
        return false;

    const struct observed_value *alone = results_solo(results, trial, victim)->observations->values;
    const double other_alone_ns =
        results_solo(results, trial, other)->observations->values[WALL_MEASURE].value;
    const bool competes = alone[CPU_MEASURE].value > alone[WALL_MEASURE].value / 2 &&
                          (!*waiting->cpus || cpuset_overlaps(cpuset_parse(&scratch, waiting->cpus),
                                                              cpuset_parse(&scratch, busy->cpus)));
    const double long_ns = STARVATION * alone[WALL_MEASURE].value;

    return !competes && !waiting->controls && trial->seconds * SECOND > long_ns &&
           (double)busy->completions * other_alone_ns > long_ns;
}

static void judge_starvation(struct arena *arena, struct summary *summary, struct map *starved,
                             const struct trial_result *trial)
{
    SCOPED_ARENA(scratch);
    const struct participant *members = trial->condition->members;

    for (size_t victim = 0; victim < trial->count; victim++) {
        for (size_t other = 0; other < trial->count; other++) {
            if (other == victim || map_has(starved, NUMBER_KEY(trial->condition->id)) ||
                !is_starved_by(summary->results, trial, victim, other))
                continue;
            map_add(arena, starved, NUMBER_KEY(trial->condition->id));
            warnings_add_about(
                arena, &summary->warnings, WARN_STARVED, members[victim].name,
                "was starved by the restarts of '%s', which finished %zu times in %s while it "
                "waited, as for a lock. Give them a fair lock, or more work for each start",
                members[other].name, trial->observations[other].completions,
                format_duration(&scratch, trial->seconds * SECOND));
        }
    }
}

void summary_judge_restarts(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct trial_results trials = summary->results->runs.timed;
    struct map careers = survey_careers(&scratch, summary->results);
    struct map starved = {0};

    for (size_t t = 0; t < trials.count; t++)
        if (trials.at[t]->kind == TRIAL_MIX && (!trials.at[t]->failure || trials.at[t]->cut_short))
            judge_starvation(arena, summary, &starved, trials.at[t]);
    FOR_EACH_MIX (mix, summary) {
        if (map_has(&starved, NUMBER_KEY(mix->condition->id)))
            doubt_all(mix, WARN_STARVED);
        FOR_EACH_MEASURED (member, mix) {
            const char *key =
                career_key(&scratch, mix->trials.at[0], (size_t)(member - mix->members));

            judge_state_within_runs(arena, summary, mix, member);
            judge_state_across_runs(arena, summary, map_find_pointer(&careers, text_key(key)), mix,
                                    member);
        }
    }
}
