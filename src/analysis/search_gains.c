#include "analysis/search_gains.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

static const struct measure completions = {"completions", "1/s", MEASURE_OTHER,
                                           .higher_is_better = true};
static const struct measure cpus = {"cpu_use", "CPUs", MEASURE_OTHER, .higher_is_better = true};

/* The sum over the copies of one workload in one run. NaN if one of them lacks the measure. */
static double amount_in(const struct trial_result *run, const char *name,
                        const struct measure *measure)
{
    double sum = 0;

    for (size_t i = 0; i < run->count; i++) {
        const struct observation *observation = &run->observations[i];

        if (!same(run->condition->members[i].name, name))
            continue;
        if (measure == &completions)
            sum += SECOND / observation->values[WALL_MEASURE].value;
        else if (measure == &cpus)
            sum += observation->values[CPU_MEASURE].value / (run->seconds * SECOND);
        else
            sum += observation_like(observation, measure, 0).value;
    }
    return sum;
}

static bool all_answers_have(const struct search *search, const char *name,
                             const struct measure *measure)
{
    FOR_EACH_TRACK (track, search)
        if (track->holds)
            FOR_EACH_TRIAL (run, track->holds->mix->trials)
                if (!(amount_in(run, name, measure) > 0))
                    return false;
    return true;
}

/* All tracks go by one measure. A job that is held back may never print its metric. */
static const struct measure *measure_of_work(const struct search *search,
                                             const struct mix_summary *mix, size_t position)
{
    const struct member_summary *member = &mix->members[position];
    const struct measures *measures = mix->trials.at[0]->observations[position].measures;

    for (const struct measure *m = measures->at; m < measures->at + measures->count; m++)
        if (m->kind == MEASURE_METRIC && m->higher_is_better &&
            all_answers_have(search, member->name, m))
            return m;
    return member->role == ROLE_MEASURED ? &completions : &cpus;
}

static bool is_limited(const struct search_value *value, const char *name)
{
    for (size_t i = 0; i < value->check_count; i++)
        if (same(value->checks[i]->member->name, name))
            return true;
    return false;
}

/* Where the limits name all workloads, as in a search of a client's rate, the gain is theirs. */
static bool counts_as_gain(const struct search_value *value, const struct member_summary *member)
{
    const struct mix_summary *mix = value->mix;

    if (member->role == ROLE_SERVICE || member != mix_first_copy(mix, member))
        return false;
    if (!is_limited(value, member->name))
        return true;
    for (const struct member_summary *other = mix->members; other < mix->members + mix->count;
         other++)
        if (other->role != ROLE_SERVICE && !is_limited(value, other->name))
            return false;
    return true;
}

static void find_gains(struct arena *arena, const struct search *search, struct track *track)
{
    SCOPED_ARENA(scratch);
    const struct mix_summary *mix = track->holds->mix;
    const struct trial_results runs = mix->trials;
    double *amounts = NEW_ARRAY(&scratch, double, runs.count);
    double *logs = NEW_ARRAY(&scratch, double, runs.count);

    for (size_t i = 0; i < mix->count; i++) {
        if (!counts_as_gain(track->holds, &mix->members[i]))
            continue;

        const char *name = mix->members[i].name;
        const struct measure *measure = measure_of_work(search, mix, i);
        for (size_t r = 0; r < runs.count; r++) {
            amounts[r] = amount_in(runs.at[r], name, measure);
            logs[r] += log(amounts[r]);
        }
        APPEND(arena, track->gains, track->gain_count,
               {name, *measure, estimate_mean((struct sample){amounts, .count = runs.count})});
    }
    for (size_t r = 0; r < runs.count; r++)
        logs[r] /= (double)track->gain_count;
    track->gain = evidence_of((struct sample){logs, .count = runs.count}, 0);
}

/* One that is unknown, or nothing at all, comes last. */
static double gain_of(const struct track *track)
{
    return isfinite(track->gain.mean) ? track->gain.mean : -INFINITY;
}

static int best_first(const void *left, const void *right)
{
    SCOPED_ARENA(scratch);
    const struct track *a = left;
    const struct track *b = right;

    if (a->answer != b->answer)
        return ORDER(a->answer, b->answer);
    if (a->holds && gain_of(a) != gain_of(b))
        return ORDER(gain_of(b), gain_of(a));
    if (!a->variant != !b->variant)
        return a->variant ? 1 : -1;
    return strcmp(track_title(&scratch, a), track_title(&scratch, b));
}

static bool gains_less(const struct track *track, const struct track *leader)
{
    const struct evidence gap = evidence_of_change(track->gain, leader->gain);

    return isinf(gain_of(track)) ? isfinite(gain_of(leader)) : gap.mean > evidence_reach(gap, RISK);
}

void search_rank(struct arena *arena, struct search *search)
{
    struct track *leader = search->tracks;

    FOR_EACH_TRACK (track, search)
        if (track->holds)
            find_gains(arena, search, track);
    if (search->count)
        qsort(search->tracks, search->count, sizeof *search->tracks, best_first);
    FOR_EACH_TRACK (track, search) {
        if (!track->holds)
            break;
        if (gains_less(track, leader))
            leader = track;
        track->rank = (size_t)(leader - search->tracks) + 1;
        track->tied = leader->tied = track != leader;
    }
}
