#include "analysis/change.h"

#include <math.h>

#include "analysis/looks.h"
#include "base/stats.h"

/* Its value of the same measure in the same modes, which is most likely at `hint`. */
static struct observed value_of(const struct observation *observation, const struct measure *wanted,
                                size_t hint)
{
    const struct measures *measures = observation->measures;

    for (size_t n = 0; n < measures->count; n++) {
        const size_t i = (hint + n) % measures->count;

        if (measures->at[i].name == wanted->name && measures->at[i].kind == wanted->kind &&
            measures->at[i].modes == wanted->modes && measures->at[i].unit == wanted->unit)
            return observation->values[i];
    }
    return (struct observed){NAN, 1};
}

struct pairing pairing_new(struct arena *arena, size_t rounds)
{
    return (struct pairing){NEW_ARRAY(arena, struct baseline, rounds),
                            NEW_ARRAY(arena, const struct observation *, rounds), rounds};
}

/* One measure over those runs of a baseline that have it. */
struct level {
    struct observed mean;
    double geometric_mean; /* not above 0 unless all values are */
    struct moments logs;
};

static struct level level_of(struct baseline baseline, const struct measure *wanted, size_t hint)
{
    struct level level = {{NAN, 1}, .geometric_mean = NAN};
    double weights = 0;

    for (const struct weighted *run = baseline.at; run < baseline.at + baseline.count; run++) {
        const struct observed one = value_of(run->observation, wanted, hint);

        if (isnan(one.value))
            continue;
        if (!level.logs.count)
            level.mean.value = level.geometric_mean = one.value;
        weights += run->weight;
        level.mean.value += (one.value - level.mean.value) * run->weight / weights;
        level.mean.running = fmin(level.mean.running, one.running);
        level.geometric_mean *= pow(one.value / level.geometric_mean, run->weight / weights);
        moments_add(&level.logs, log(one.value));
    }
    return level;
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

struct change change_between(struct arena *arena, struct pairing pairing,
                             const struct measure *measure, size_t hint)
{
    SCOPED_ARENA(scratch);
    double *differences = NEW_ARRAY(&scratch, double, pairing.rounds);
    double *logs = NEW_ARRAY(arena, double, pairing.rounds);
    uint32_t *positions = NEW_ARRAY(arena, uint32_t, pairing.rounds);
    double *values = NEW_ARRAY(arena, double, pairing.rounds);
    struct change change = {*measure, .logs = logs, .values = values, .positions = positions,
                            .versus_default = NO_ESTIMATE};
    double unpaired = 0; /* the mean in the mix of what a baseline never has */
    double squares = 0, freedom = 0;
    bool positive = true;

    change.measure.running = 1;
    for (size_t r = 0; r < pairing.rounds; r++) {
        const struct level alone = level_of(pairing.before[r], &change.measure, hint);
        const struct observed before = alone.mean;
        const struct observed after = value_of(pairing.after[r], &change.measure, hint);

        unpaired += after.value / (double)pairing.rounds;
        if (isnan(before.value) || isnan(after.value))
            continue;
        positions[change.rounds] = (uint32_t)r;
        values[change.rounds] = after.value;
        change.measure.running = fmin(change.measure.running, fmin(before.running, after.running));
        change.before += before.value;
        change.after += after.value;
        squares += alone.logs.squares;
        freedom += (double)alone.logs.count - 1;
        positive &= alone.geometric_mean > 0 && after.value > 0;
        logs[change.rounds] = positive ? (measure->higher_is_better ? -1 : 1) *
                                             log(after.value / alone.geometric_mean)
                                       : 0;
        differences[change.rounds++] = after.value - before.value;
    }
    change.before = change.rounds ? change.before / (double)change.rounds : NAN;
    change.after = change.rounds                    ? change.after / (double)change.rounds
                   : measure->kind == MEASURE_OTHER ? unpaired
                                                    : NAN;
    change.alone_variance = positive && freedom > 0 ? squares / freedom : 0;
    change.ratio = estimate_ratio(logs, positive ? change.rounds : 0);
    change.difference = estimate_mean(differences, change.rounds);
    settle_status(&change, pairing.rounds);
    return change;
}

struct evidence change_evidence(const struct results *results, const struct change *change)
{
    struct evidence evidence = evidence_of(
        change->logs, isnan(change->ratio.value) ? 0 : change->rounds, change->alone_variance);

    if (results->study.looks)
        evidence.share = look_share(change->rounds);
    return evidence;
}
