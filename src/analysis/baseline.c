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
        if (!trial->lacks_baselines && trial->condition->members[i].role == ROLE_MEASURED &&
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
    static const enum trial_kind kinds[] = {TRIAL_SOLO, TRIAL_CONTROL_RUN};
    const struct observation *observation = &trial->observations[member];
    struct baseline baseline = {0};

    if (trial->switchback)
        add(arena, &baseline, results_solo(results, trial, member), trial);
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        const struct trial_results runs =
            results_in_block(results, trial, observation->alone, kinds[k]);

        FOR_EACH_TRIAL (alone, runs)
            if (is_comparable(alone, observation))
                add(arena, &baseline, alone, trial);
    }
    return baseline;
}

struct baseline baseline_from(struct arena *arena, const struct observation *observation)
{
    struct baseline baseline = {0};

    APPEND(arena, baseline.at, baseline.count, {observation, 1});
    return baseline;
}

struct baseline_level baseline_level(struct baseline baseline, const struct measure *wanted,
                                     size_t hint)
{
    struct baseline_level level = {.running = 1, .positive = true};
    double nearness = 0;

    for (const struct weighted *run = baseline.at; run < baseline.at + baseline.count; run++) {
        const struct observed one = observation_like(run->observation, wanted, hint);
        const struct weighted_value both[] = {{one.value, run->weight * one.weight, one.resolution},
                                              level.mean};

        if (isnan(one.value))
            continue;
        nearness += run->weight;
        level.mean = weighted_mean(both, COUNT_OF(both));
        level.running = fmin(level.running, one.running);
        level.noise = one.noise;
        level.positive &= one.value > 0;
        moments_add(&level.logs, log(one.value));
    }
    level.mean.weight /= nearness;
    return level;
}
