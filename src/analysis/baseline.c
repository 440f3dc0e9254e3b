#include "analysis/baseline.h"

#include <math.h>

/* Runs within this many seconds of the mix weigh the same. Beyond it, two runs on either side of
 * the mix are weighed as a straight line between them would, which cancels a steady drift. */
#define NEAR 30.0

static bool is_comparable(const struct trial_result *alone, const struct observation *observation)
{
    if (!alone || alone->failure)
        return false;

    const struct measures *measures = alone->observations->measures;
    const struct measure *a = &measures->at[measures_primary(*measures)];
    const struct measure *b = &observation->measures->at[measures_primary(*observation->measures)];
    return same(a->name, b->name) && same(a->unit, b->unit) &&
           a->higher_is_better == b->higher_is_better;
}

bool trial_is_whole(const struct results *results, const struct trial_result *trial)
{
    for (size_t i = 0; i < trial->condition->count; i++)
        if (trial->condition->members[i].role == ROLE_MEASURED &&
            !is_comparable(results_solo(results, trial, i), &trial->observations[i]))
            return false;
    return trial->kind == TRIAL_MIX && !trial->failure;
}

static double middle_of(const struct trial_result *trial)
{
    return (double)trial->started + trial->seconds / 2;
}

static void add(struct arena *arena, struct baseline *baseline, const struct trial_result *alone,
                const struct trial_result *mix)
{
    APPEND(arena, baseline->at, baseline->count,
           {alone->observations, 1 / fmax(fabs(middle_of(alone) - middle_of(mix)), NEAR)});
    doubts_add(&baseline->doubts, alone->doubts);
}

struct baseline baseline_of(struct arena *arena, const struct results *results,
                            const struct trial_result *trial, size_t member)
{
    const struct trial_results control_runs = results_control_runs(results, trial, member);
    struct baseline baseline = {0};

    add(arena, &baseline, results_solo(results, trial, member), trial);
    FOR_EACH_TRIAL (again, control_runs)
        if (is_comparable(again, &trial->observations[member]))
            add(arena, &baseline, again, trial);
    return baseline;
}

struct baseline baseline_from(struct arena *arena, const struct observation *observation)
{
    struct baseline baseline = {0};

    APPEND(arena, baseline.at, baseline.count, {observation, 1});
    return baseline;
}
