#include "analysis/drift.h"

#include <math.h>

#include "base/stats.h"

#define LEAST_FACTOR 1.3
#define DRIFT_RISK 0.01

/* The sums for a straight line through the logarithms of a workload's runs alone, by round. */
struct trend {
    const struct trial_result *first, *last;
    double n, x, y, xx, xy, yy;
};

static double primary_of(const struct trial_result *trial)
{
    return trial->observations->values[measures_primary(*trial->observations->measures)].value;
}

static void add(struct trend *t, const struct trial_result *trial)
{
    const double x = trial->round;
    const double y = log(primary_of(trial));

    *t = (struct trend){t->n > 0 && t->first->round <= trial->round ? t->first : trial,
                        t->n > 0 && t->last->round > trial->round ? t->last : trial,
                        t->n + 1,
                        t->x + x,
                        t->y + y,
                        t->xx + x * x,
                        t->xy + x * y,
                        t->yy + y * y};
}

/* From the first round to the last, by the line; 1 unless it stands out from the noise. */
static double factor_of(const struct trend *t)
{
    const double sxx = t->xx - t->x * t->x / t->n;
    const double sxy = t->xy - t->x * t->y / t->n;
    const double syy = t->yy - t->y * t->y / t->n;

    if (t->last->round - t->first->round < 2 || t->n < 5)
        return 1;

    const double slope = sxy / sxx;
    const double error = sqrt(fmax(syy - slope * sxy, 1e-12) / (t->n - 2) / sxx);
    return student_tails(slope / error, (size_t)t->n - 2) < DRIFT_RISK
               ? exp(slope * (t->last->round - t->first->round))
               : 1;
}

/* Workloads that have drifted the same way. */
struct drifts {
    const struct trend **at;
    size_t count;
};

static const struct measure *primary_measure(const struct trend *t)
{
    const struct measures *measures = t->first->observations->measures;

    return &measures->at[measures_primary(*measures)];
}

static void warn_of_workload(struct arena *arena, struct warnings *warnings, const struct trend *t)
{
    const double factor = factor_of(t);

    warnings_add_about(
        arena, warnings, WARN_DRIFT, t->first->condition->members->name,
        "drifted: alone, its measure '%s' %s by a factor of %.2g from round %u "
        "to round %u. Check that its runs leave nothing behind, and that the machine "
        "is steady",
        primary_measure(t)->name, factor > 1 ? "rose" : "fell", fmax(factor, 1 / factor),
        t->first->round, t->last->round);
}

static void warn_of_machine(struct arena *arena, struct warnings *warnings, struct drifts drifts,
                            const char *way)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    double most = 1;

    for (size_t i = 0; i < drifts.count; i++) {
        strings_add(&scratch, &names, drifts.at[i]->first->condition->members->name);
        most = fmax(most, fmax(factor_of(drifts.at[i]), 1 / factor_of(drifts.at[i])));
    }
    strings_sort(names);
    warnings_add(arena, warnings, WARN_DRIFT,
                 "the machine drifted: alone, %zu workloads got %s from round to round, by a "
                 "factor of up to %.2g (%s). Slowdowns compare runs of one round, which cancels "
                 "most of that",
                 drifts.count, way, most, strings_join(&scratch, names, ", "));
}

/* Two among many may each have a cause of their own. */
static void warn(struct arena *arena, struct warnings *warnings, struct drifts drifts,
                 const char *way, size_t workloads)
{
    if (drifts.count > 2 || (drifts.count == 2 && workloads <= 4)) {
        warn_of_machine(arena, warnings, drifts, way);
        return;
    }
    for (size_t i = 0; i < drifts.count; i++)
        warn_of_workload(arena, warnings, drifts.at[i]);
}

void summary_warn_of_drift(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct trial_results trials = summary->results->runs.timed;
    struct trend *trends = NEW_ARRAY(&scratch, struct trend, trials.count);
    struct map known = {0};
    struct map workloads = {0}, warned = {0};
    struct drifts slower = {0}, faster = {0};
    size_t count = 0;

    for (size_t i = 0; i < trials.count; i++) {
        if (!trial_is_alone(trials.at[i]->kind) || trials.at[i]->failure ||
            trials.at[i]->condition->members->role != ROLE_MEASURED)
            continue;

        void **trend = map_pointer(&scratch, &known,
                                   NUMBER_KEY(trials.at[i]->condition->id, trials.at[i]->source));
        if (!*trend)
            *trend = &trends[count++];
        add(*trend, trials.at[i]);
    }
    for (const struct trend *t = trends; t < trends + count; t++) {
        const char *name = t->first->condition->members->name;
        const double factor = factor_of(t);

        map_add(&scratch, &workloads, text_key(name));
        if (fmax(factor, 1 / factor) >= LEAST_FACTOR &&
            map_add(&scratch, &warned, text_key(name))) {
            struct drifts *drifts =
                (factor > 1) != primary_measure(t)->higher_is_better ? &slower : &faster;

            APPEND(&scratch, drifts->at, drifts->count, t);
        }
    }
    warn(arena, &summary->warnings, slower, "slower", workloads.count);
    warn(arena, &summary->warnings, faster, "faster", workloads.count);
}
