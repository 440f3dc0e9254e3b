#include "analysis/floors.h"

#include <math.h>
#include <stdlib.h>

/* The measure that gives its slowdown, turned so that more is worse. */
static double cost_of(const struct observation *observation)
{
    const size_t primary = measures_primary(*observation->measures);
    const double value = observation->values[primary].value;

    return observation->measures->at[primary].higher_is_better ? 1 / value : value;
}

static double rounding_of_cost(const struct observation *observation)
{
    const struct observed primary =
        observation_at(observation, measures_primary(*observation->measures));

    return rounding_of_log(primary.value, primary.resolution);
}

/* The solo run that a control run is set against; NULL if `trial` is not the first of its block. */
static const struct trial_result *solo_for(const struct results *results,
                                           const struct trial_result *trial)
{
    if (trial->kind != TRIAL_CONTROL_RUN || trial->failure)
        return NULL;

    const struct trial_results all =
        results_in_block(results, trial, trial->condition, TRIAL_CONTROL_RUN);
    return all.count && all.at[0] == trial ? results_solo(results, trial, 0) : NULL;
}

static int by_machine_and_name(const void *left, const void *right)
{
    const struct noise_floor *a = left;
    const struct noise_floor *b = right;

    return a->machine != b->machine ? ORDER(a->machine->number, b->machine->number)
                                    : strcmp(a->name, b->name);
}

void summary_add_floors(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct trial_results trials = summary->results->runs.timed;
    double **logs = NEW_ARRAY(&scratch, double *, trials.count);
    double *roundings = NEW_ARRAY(&scratch, double, trials.count);
    struct map positions = {0};
    struct family family = {0};

    for (size_t t = 0; t < trials.count; t++) {
        const struct trial_result *again = trials.at[t];
        const struct trial_result *solo = solo_for(summary->results, again);
        const struct condition *alone = again->condition;

        if (!solo)
            continue;

        size_t *position =
            map_number(&scratch, &positions,
                       text_key(arena_printf(&scratch, "%zu %s", alone->machine->number,
                                             alone->members->name)));
        if (!*position) {
            APPEND(arena, summary->floors, summary->floor_count,
                   {alone->members->name, .machine = alone->machine});
            *position = summary->floor_count;
        }

        struct noise_floor *floor = &summary->floors[*position - 1];
        APPEND(&scratch, logs[*position - 1], floor->pairs,
               log(cost_of(again->observations) / cost_of(solo->observations)));
        roundings[*position - 1] +=
            rounding_of_cost(again->observations) + rounding_of_cost(solo->observations);
        doubts_add(&floor->doubts, again->doubts);
        doubts_add(&floor->doubts, solo->doubts);
    }
    for (size_t i = 0; i < summary->floor_count; i++) {
        struct noise_floor *floor = &summary->floors[i];
        const struct sample pairs = {logs[i], floor->pairs,
                                     .rounding = roundings[i] / (double)floor->pairs};

        floor->ratio = estimate_ratio(pairs);
        floor->judged.looks.latest = evidence_of(pairs, 0);
        family_add(&scratch, &family, &floor->judged);
    }
    family_judge(family, results_margin(summary->results));
    if (summary->floor_count)
        qsort(summary->floors, summary->floor_count, sizeof *summary->floors, by_machine_and_name);
}
