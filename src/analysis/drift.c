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

void summary_warn_of_drift(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct trial_results trials = summary->results->runs.timed;
    struct trend *trends = NEW_ARRAY(&scratch, struct trend, trials.count);
    struct map known = {0};
    struct map warned = {0};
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
        const struct measures *measures = t->first->observations->measures;
        const char *name = t->first->condition->members->name;
        const double factor = factor_of(t);

        if (fmax(factor, 1 / factor) >= LEAST_FACTOR && map_add(&scratch, &warned, text_key(name)))
            warnings_add_about(
                arena, &summary->warnings, WARN_DRIFT, name,
                "drifted: alone, its measure '%s' %s by a factor of %.2g from round %u "
                "to round %u. Check that its runs leave nothing behind, and that the machine is "
                "steady",
                measures->at[measures_primary(*measures)].name, factor > 1 ? "rose" : "fell",
                fmax(factor, 1 / factor), t->first->round, t->last->round);
    }
}
