#include "analysis/change.h"

#include <math.h>

#include "base/stats.h"

/* Folders that hold different rounds are shards of one study. Repetitions have the same. */
static bool repeats_a_round(struct trial_results trials)
{
    SCOPED_ARENA(scratch);
    struct map rounds = {0};

    FOR_EACH_TRIAL (trial, trials)
        if (!map_add(&scratch, &rounds, NUMBER_KEY(trial->round)))
            return true;
    return false;
}

/* Rounds in other circumstances are a repetition too. */
static const uint32_t *number_repetitions(struct arena *arena, struct trial_results trials)
{
    SCOPED_ARENA(scratch);
    const bool by_source = repeats_a_round(trials);
    uint32_t *numbers = NEW_ARRAY(arena, uint32_t, trials.count);
    struct map known = {0};

    for (size_t r = 0; r < trials.count; r++) {
        const struct trial_result *trial = trials.at[r];
        size_t *number = map_number(
            &scratch, &known, NUMBER_KEY(by_source ? trial->source : 0, trial->circumstances));

        if (!*number)
            *number = known.count;
        numbers[r] = (uint32_t)*number - 1;
    }
    return known.count > 1 ? numbers : NULL;
}

/* None yet, but room for some. */
static struct paired_values paired_values_new(struct arena *arena, size_t room,
                                              bool with_repetitions)
{
    return (struct paired_values){NEW_ARRAY(arena, struct weighted_value, room),
                                  NEW_ARRAY(arena, struct weighted_value, room),
                                  with_repetitions ? NEW_ARRAY(arena, uint32_t, room) : NULL, 0};
}

struct pairing pairing_new(struct arena *arena, struct trial_results trials)
{
    return (struct pairing){NEW_ARRAY(arena, struct baseline, trials.count),
                            NEW_ARRAY(arena, const struct observation *, trials.count),
                            trials.count, number_repetitions(arena, trials)};
}

static struct sample ratio_terms(struct arena *arena, struct paired_values values,
                                 bool higher_is_better)
{
    return terms_of_log_ratio(arena, higher_is_better ? values.before : values.after,
                              higher_is_better ? values.after : values.before, values.count,
                              values.repetitions);
}

struct estimate change_in_repetition(const struct change *change, uint32_t repetition)
{
    SCOPED_ARENA(scratch);
    const struct paired_values all = change->paired;
    struct paired_values some = paired_values_new(&scratch, all.count, false);

    for (size_t r = 0; r < change->terms.count; r++) {
        if (all.repetitions[r] == repetition) {
            some.before[some.count] = all.before[r];
            some.after[some.count++] = all.after[r];
        }
    }
    return estimate_ratio(ratio_terms(&scratch, some, change->measure.higher_is_better));
}

/*
 * A ratio is that of the two means. The mean of each round's ratio would be too high whenever one
 * side averages more completions than the other, and would hide most of a rare stall.
 */
static void estimate(struct arena *arena, struct change *change, bool has_ratio)
{
    SCOPED_ARENA(scratch);
    const struct paired_values values = change->paired;
    const bool turned = change->measure.higher_is_better;
    const struct sample before = terms_of_mean(&scratch, values.before, values.count, NULL);
    const struct sample after = terms_of_mean(&scratch, values.after, values.count, NULL);
    double *differences = NEW_ARRAY(&scratch, double, values.count);

    for (size_t r = 0; r < values.count; r++)
        differences[r] = after.values[r] - before.values[r];
    change->before = weighted_mean(values.before, values.count).value;
    change->after = weighted_mean(values.after, values.count).value;
    change->terms = has_ratio ? ratio_terms(arena, values, turned) : (struct sample){0};
    change->terms.inner = change->noise.log_ratio;
    change->ratio = estimate_ratio(change->terms);
    change->difference =
        estimate_mean((struct sample){differences,
                                      values.count,
                                      values.repetitions,
                                      before.rounding + after.rounding,
                                      {hypot(change->noise.before.error, change->noise.after.error),
                                       change->noise.after.degrees_of_freedom}});
}

static void settle_status(struct change *change, size_t all_rounds)
{
    struct measure *measure = &change->measure;

    if (change->rounds) {
        measure->status = measure->running < 1 ? COUNT_SCALED : COUNT_COUNTED;
        measure->reason = NULL;
    } else if (!measure->reason) {
        measure->status = COUNT_NOT_COUNTED;
        measure->reason = "no round has it both alone and in the mix";
    }
    if (measure->status == COUNT_SCALED)
        doubts_add(&change->doubts, doubt(WARN_SCALED));
    if (change->rounds && change->rounds < all_rounds)
        doubts_add(&change->doubts, doubt(WARN_PARTIAL));
}

/* For what no baseline has. */
static double mean_after(struct pairing pairing, const struct measure *measure, size_t hint)
{
    SCOPED_ARENA(scratch);
    struct weighted_value *values = NEW_ARRAY(&scratch, struct weighted_value, pairing.rounds);

    for (size_t r = 0; r < pairing.rounds; r++) {
        const struct observed one = observation_like(pairing.after[r], measure, hint);

        values[r] = (struct weighted_value){one.value, one.weight, one.resolution};
    }
    return weighted_mean(values, pairing.rounds).value;
}

/* Keeps the root of the mean square. This is the `count`th round. */
static void add_noise(struct inner_noise *noise, double error, size_t degrees_of_freedom,
                      size_t count)
{
    const double square = pow(noise->error, 2);

    noise->error = sqrt(square + (error * error - square) / (double)count);
    noise->degrees_of_freedom += degrees_of_freedom;
}

static void add_block_noise(struct change_noise *noise, struct baseline_level before,
                            struct observed after, size_t degrees_of_freedom, size_t count)
{
    add_noise(&noise->before, before.mean.value * before.noise.of_value, degrees_of_freedom, count);
    add_noise(&noise->after, after.value * after.noise.of_value, degrees_of_freedom, count);
    add_noise(&noise->log_ratio, hypot(before.noise.of_ratio, after.noise.of_ratio),
              degrees_of_freedom, count);
}

struct change change_between(struct arena *arena, struct pairing pairing,
                             const struct measure *measure, size_t hint)
{
    uint32_t *positions = NEW_ARRAY(arena, uint32_t, pairing.rounds);
    struct paired_values values = paired_values_new(arena, pairing.rounds, pairing.repetitions);
    struct change change = {*measure, .positions = positions};
    double squares = 0, degrees_of_freedom = 0;
    bool positive = true;

    change.measure.running = 1;
    for (size_t r = 0; r < pairing.rounds; r++) {
        const struct baseline_level alone = baseline_level(pairing.before[r], measure, hint);
        const struct observed after = observation_like(pairing.after[r], measure, hint);

        if (!alone.logs.count || isnan(after.value))
            continue;
        positions[values.count] = (uint32_t)r;
        if (pairing.repetitions)
            values.repetitions[values.count] = pairing.repetitions[r];
        values.before[values.count] = alone.mean;
        values.after[values.count++] =
            (struct weighted_value){after.value, after.weight, after.resolution};
        change.measure.running = fmin(change.measure.running, fmin(alone.running, after.running));
        if (pairing.after[r]->noise)
            add_block_noise(&change.noise, alone, after,
                            pairing.after[r]->noise->degrees_of_freedom, values.count);
        squares += alone.logs.squares;
        degrees_of_freedom += (double)alone.logs.count - 1;
        positive &= alone.positive && after.value > 0;
    }
    change.paired = values;
    change.rounds = values.count;
    change.own_values = terms_of_mean(arena, values.after, values.count, values.repetitions);
    change.own_values.inner = change.noise.after;
    change.alone_variance = positive && degrees_of_freedom > 0 ? squares / degrees_of_freedom : 0;
    estimate(arena, &change, positive);
    if (!change.rounds && (measure->kind == MEASURE_OTHER || !pairing.before->count))
        change.after = mean_after(pairing, measure, hint);
    if (pairing.before->count)
        settle_status(&change, pairing.rounds);
    return change;
}

/* Copies share their round's noise, so a round gives one value: their mean. */
void changes_pool(struct arena *arena, struct change *const *copies, size_t count)
{
    SCOPED_ARENA(scratch);
    struct change pooled = *copies[0];
    struct paired_values round = paired_values_new(&scratch, count, false);

    pooled.paired = paired_values_new(arena, pooled.rounds, false);
    pooled.paired.repetitions = copies[0]->paired.repetitions;
    pooled.paired.count = pooled.rounds;
    for (size_t r = 0; r < pooled.rounds; r++) {
        for (size_t c = 0; c < count; c++) {
            round.before[c] = copies[c]->paired.before[r];
            round.after[c] = copies[c]->paired.after[r];
        }
        pooled.paired.before[r] = weighted_mean(round.before, count);
        pooled.paired.after[r] = weighted_mean(round.after, count);
    }
    pooled.alone_variance /= (double)count;
    pooled.noise.log_ratio = (struct inner_noise){0};
    for (size_t c = 0; c < count; c++)
        pooled.noise.log_ratio =
            inner_noise_plus(pooled.noise.log_ratio, copies[c]->noise.log_ratio, 1 / (double)count);
    estimate(arena, &pooled, true);
    for (size_t c = 0; c < count; c++) {
        const struct change own = *copies[c];

        *copies[c] = pooled;
        copies[c]->own_values = own.own_values;
        copies[c]->pooled_with = c ? copies[0] : NULL;
        /* What a copy's wall time has gained is split into parts that are its own. */
        if (own.measure.kind == MEASURE_WALL)
            copies[c]->difference = own.difference;
    }
}

double change_in_round(const struct change *change, size_t round)
{
    const double ratio = change->paired.after[round].value / change->paired.before[round].value;

    if (!change->terms.count)
        return NAN;
    return change->measure.higher_is_better ? 1 / ratio : ratio;
}
