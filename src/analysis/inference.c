#include "analysis/inference.h"

#include <math.h>
#include <sys/param.h>

#include "base/stats.h"

/*
 * Repetitions of a study differ by more than their rounds explain, and two or three cannot show by
 * how much. So they are taken to differ by half a round's deviation at least.
 */
#define LEAST_SHARE_BETWEEN (0.5 * 0.5)

static struct moments moments_of(struct sample sample)
{
    struct moments moments = {0};

    for (size_t i = 0; i < sample.count; i++)
        moments_add(&moments, sample.values[i]);
    return moments;
}

static struct estimate around(double value, double log_margin)
{
    return (struct estimate){value, value * exp(-log_margin), value * exp(log_margin)};
}

/* Changes nothing unless there are several repetitions, and one of them has several rounds. */
static void allow_for_repetitions(struct sample sample, double least_variance,
                                  struct evidence *evidence)
{
    SCOPED_ARENA(scratch);
    const double all = (double)sample.count;
    struct moments means = {0};
    double squares = 0, inverse_sizes = 0, square_shares = 0;
    size_t count = 0;

    for (size_t i = 0; i < sample.count; i++)
        count = MAX(count, (size_t)sample.repetitions[i] + 1);

    struct moments *groups = NEW_ARRAY(&scratch, struct moments, count);
    for (size_t i = 0; i < sample.count; i++)
        moments_add(&groups[sample.repetitions[i]], sample.values[i]);
    for (const struct moments *group = groups; group < groups + count; group++) {
        if (!group->count)
            continue;
        moments_add(&means, group->mean);
        squares += group->squares;
        inverse_sizes += 1 / (double)group->count;
        square_shares += pow((double)group->count / all, 2);
    }
    if (means.count < 2 || means.count == sample.count)
        return;

    /* The variance of the mean has a part that the rounds give, and one that only the means do. */
    const double k = (double)means.count;
    const double within = fmax(squares / (all - k), least_variance);
    const double between = means.squares / (k - 1) - within * inverse_sizes / k;
    const double known = within * (1 / all + LEAST_SHARE_BETWEEN * square_shares);
    const double excess = fmax(between - LEAST_SHARE_BETWEEN * within, 0) * square_shares;

    evidence->error = sqrt(known + excess);
    evidence->degrees_of_freedom = sample.count - means.count;
    /* Satterthwaite's approximation. */
    if (excess > 0)
        evidence->degrees_of_freedom = (size_t)fmax(
            pow(known + excess, 2) / (known * known / (all - k) + excess * excess / (k - 1)), 1);
}

struct inner_noise inner_noise_plus(struct inner_noise sum, struct inner_noise part, double weight)
{
    return (struct inner_noise){sum.error + weight * part.error,
                                sum.degrees_of_freedom
                                    ? MIN(sum.degrees_of_freedom, part.degrees_of_freedom)
                                    : part.degrees_of_freedom};
}

/*
 * The spread between rounds includes their inner noise, which thus counts twice. That is on
 * purpose: two or three runs may agree by chance, far better than runs do.
 */
static void add_inner_noise(struct sample sample, struct evidence *evidence)
{
    const double inner = pow(sample.inner.error, 2) / (double)sample.count;
    const double between = evidence->degrees_of_freedom ? pow(evidence->error, 2) : 0;
    /* Satterthwaite's approximation. */
    const double spread = inner * inner / (double)sample.inner.degrees_of_freedom +
                          between * between / (double)MAX(evidence->degrees_of_freedom, 1);

    evidence->error = sqrt(inner + between);
    evidence->degrees_of_freedom = spread > 0
                                       ? (size_t)fmax(pow(inner + between, 2) / spread + 1e-9, 1)
                                       : sample.inner.degrees_of_freedom;
}

/* That of an error which is anywhere within the rounding. */
static double variance_of_rounding(double rounding)
{
    return rounding * rounding / 3;
}

struct evidence evidence_of(struct sample sample, double least_variance)
{
    const struct moments moments = moments_of(sample);
    struct evidence evidence = {sample.count,   sample.count ? moments.mean : NAN, NAN, 0, 1,
                                sample.rounding};

    /* A few rounds may print the same number by luck. */
    least_variance = fmax(least_variance, variance_of_rounding(sample.rounding));
    if (sample.count > 1) {
        evidence.error =
            fmax(moments_deviation(&moments), sqrt(least_variance)) / sqrt((double)sample.count);
        evidence.degrees_of_freedom = sample.count - 1;
    }
    if (sample.count > 1 && sample.repetitions)
        allow_for_repetitions(sample, least_variance, &evidence);
    if (sample.count && sample.inner.degrees_of_freedom && isfinite(sample.inner.error))
        add_inner_noise(sample, &evidence);
    return evidence;
}

struct evidence evidence_beyond_rounding(struct evidence evidence)
{
    const double assumed = variance_of_rounding(evidence.rounding) / (double)evidence.rounds;

    evidence.error = sqrt(fmax(pow(evidence.error, 2) - assumed, 0));
    return evidence;
}

static bool has_several_repetitions(struct sample sample)
{
    if (sample.repetitions)
        for (size_t i = 1; i < sample.count; i++)
            if (sample.repetitions[i] != sample.repetitions[0])
                return true;
    return false;
}

struct evidence evidence_across_studies(struct sample sample, double least_variance)
{
    struct evidence evidence = evidence_of(sample, least_variance);

    if (!has_several_repetitions(sample))
        evidence.error *= sqrt(1 + LEAST_SHARE_BETWEEN * (double)sample.count);
    return evidence;
}

struct evidence evidence_across_runs(struct evidence evidence)
{
    evidence.error *= evidence.rounds == 1 ? M_SQRT2 : 1;
    return evidence;
}

static struct estimate mean_within(struct sample sample, double risk)
{
    const struct evidence evidence = evidence_of(sample, 0);
    const double reach = evidence_reach(evidence, risk);

    return (struct estimate){evidence.mean, evidence.mean - reach, evidence.mean + reach};
}

static struct estimate ratio_within(struct sample logs, double risk)
{
    return evidence_bounds(evidence_of(logs, 0), risk);
}

struct estimate estimate_mean(struct sample sample)
{
    return mean_within(sample, RISK);
}

struct estimate estimate_ratio(struct sample logs)
{
    return ratio_within(logs, RISK);
}

/*
 * The mean of a lognormal variable is exp(m + v / 2), for the mean m and the variance v of its
 * logarithm. This bounds each of those, and joins the two bounds as independent errors. Zeros
 * count by their share. NaN if the values cannot be lognormal.
 */
static double lognormal_high(struct sample sample, double risk)
{
    SCOPED_ARENA(scratch);
    double *logs = NEW_ARRAY(&scratch, double, sample.count);
    uint32_t *repetitions = NEW_ARRAY(&scratch, uint32_t, sample.count);
    size_t count = 0;

    for (size_t i = 0; i < sample.count; i++) {
        if (sample.values[i] < 0)
            return NAN;
        repetitions[count] = sample.repetitions ? sample.repetitions[i] : 0;
        if (sample.values[i] > 0)
            logs[count++] = log(sample.values[i]);
    }
    if (count < 2)
        return NAN;

    const struct sample positive = {logs, count, .repetitions = repetitions};
    const struct moments moments = moments_of(positive);
    const double variance = moments.squares / (double)(count - 1);
    const double high_variance = moments.squares / chi_square_below(risk / 2, count - 1);
    const double reach =
        hypot(evidence_reach(evidence_of(positive, 0), risk), (high_variance - variance) / 2);
    return exp(moments.mean + variance / 2 + reach) * (double)count / (double)sample.count;
}

/* Student's upper bound is too low whenever the sample lacks the tail. */
struct estimate bounds_of_mean(struct sample sample, double risk)
{
    struct estimate bounds = mean_within(sample, risk);
    const struct moments moments = moments_of(sample);

    if (moments.least < moments.most)
        bounds.high = fmax(bounds.high, lognormal_high(sample, risk) + sample.rounding);
    return bounds;
}

double evidence_chance(struct evidence evidence)
{
    const double effect = fabs(evidence.mean) - evidence.rounding;

    return !evidence.degrees_of_freedom || effect <= 0
               ? 1
               : fmin(student_tails(effect / evidence.error, evidence.degrees_of_freedom) /
                          evidence.share,
                      1);
}

double evidence_reach(struct evidence evidence, double risk)
{
    return evidence.degrees_of_freedom
               ? student_critical(risk * evidence.share, evidence.degrees_of_freedom) *
                         evidence.error +
                     evidence.rounding
               : NAN;
}

struct estimate evidence_bounds(struct evidence evidence, double risk)
{
    return around(exp(evidence.mean), evidence_reach(evidence, risk));
}

struct evidence evidence_of_change(struct evidence before, struct evidence after)
{
    const double a = before.error * before.error, b = after.error * after.error;
    const size_t least = MIN(before.degrees_of_freedom, after.degrees_of_freedom);
    const double degrees_of_freedom =
        (a + b) * (a + b) /
        (a * a / (double)before.degrees_of_freedom + b * b / (double)after.degrees_of_freedom);

    return (struct evidence){
        MIN(before.rounds, after.rounds),
        after.mean - before.mean,
        sqrt(a + b),
        least && degrees_of_freedom > (double)least ? (size_t)(degrees_of_freedom + 1e-9) : least,
        fmin(before.share, after.share),
        before.rounding + after.rounding};
}

/*
 * The sum of the slowdowns to a power. The delta method gives its error: each round's logarithms
 * are weighted by their terms' shares, which keeps whatever the workloads' errors have in common.
 */
static struct estimate sum_of_powers(const struct sample *logs, size_t workloads, double power)
{
    SCOPED_ARENA(scratch);
    double *weighted = NEW_ARRAY(&scratch, double, logs->count);
    struct inner_noise inner = {0};
    double sum = 0, rounding = 0;

    for (size_t w = 0; w < workloads; w++) {
        const double term = exp(power * moments_of(logs[w]).mean);

        sum += term;
        rounding += term * logs[w].rounding;
        inner = inner_noise_plus(inner, logs[w].inner, term);
        for (size_t r = 0; r < logs->count; r++)
            weighted[r] += term * logs[w].values[r];
    }

    const struct sample joint = {weighted, logs->count, logs->repetitions, rounding, inner};
    return around(sum, evidence_reach(evidence_of(joint, 0), RISK) / sum);
}

static struct estimate greater(struct estimate a, struct estimate b)
{
    return (struct estimate){fmax(a.value, b.value), fmax(a.low, b.low), fmax(a.high, b.high)};
}

static struct estimate inverse(struct estimate a)
{
    return (struct estimate){1 / a.value, 1 / a.high, 1 / a.low};
}

/* If all the workloads' intervals hold at once, so does the one for the greatest. */
static struct estimate max_slowdown(const struct sample *logs, size_t workloads)
{
    struct estimate most = NO_ESTIMATE;

    for (size_t w = 0; w < workloads; w++)
        most = greater(most, ratio_within(logs[w], RISK / (double)workloads));
    return most;
}

/* Likewise, over the ratios of every two slowdowns. */
static struct estimate unfairness(const struct sample *logs, size_t workloads)
{
    SCOPED_ARENA(scratch);
    const double pairs = (double)workloads * (double)(workloads - 1) / 2;
    double *gaps = NEW_ARRAY(&scratch, double, logs->count);
    struct estimate most = around(1, evidence_of(*logs, 0).degrees_of_freedom ? 0 : NAN);

    for (size_t a = 0; a < workloads; a++) {
        for (size_t b = a + 1; b < workloads; b++) {
            for (size_t r = 0; r < logs->count; r++)
                gaps[r] = logs[a].values[r] - logs[b].values[r];

            const struct sample gap = {gaps, logs->count, logs->repetitions,
                                       logs[a].rounding + logs[b].rounding,
                                       inner_noise_plus(logs[a].inner, logs[b].inner, 1)};
            const struct estimate ratio = ratio_within(gap, RISK / pairs);
            most = greater(most, greater(ratio, inverse(ratio)));
        }
    }
    return most;
}

struct mix_metrics metrics_of_mix(const struct sample *logs, size_t workloads)
{
    bool is_whole = workloads && logs->count;

    for (size_t w = 0; w < workloads; w++)
        is_whole &= logs[w].count == logs->count;
    if (!is_whole)
        return (struct mix_metrics){NO_ESTIMATE, NO_ESTIMATE, NO_ESTIMATE, NO_ESTIMATE,
                                    NO_ESTIMATE};

    const struct estimate sum = sum_of_powers(logs, workloads, 1);
    const double n = (double)workloads;
    const struct estimate antt = {sum.value / n, sum.low / n, sum.high / n};

    return (struct mix_metrics){
        .stp = sum_of_powers(logs, workloads, -1),
        .antt = antt,
        .harmonic_speedup = inverse(antt),
        .fairness = inverse(unfairness(logs, workloads)),
        .max_slowdown = max_slowdown(logs, workloads),
    };
}

/* Copies share their bounds, and an estimate that tells them apart may lie beyond those. */
static struct estimate spanning(struct estimate estimate, double low, double high)
{
    return isnan(estimate.value + low + high)
               ? (struct estimate){estimate.value, NAN, NAN}
               : (struct estimate){estimate.value, fmin(low, estimate.value),
                                   fmax(high, estimate.value)};
}

struct mix_metrics metrics_within(struct mix_metrics metrics, const struct estimate *bounds,
                                  size_t workloads)
{
    struct estimate sum = {0}, speed = {0}, most = NO_ESTIMATE, fastest = NO_ESTIMATE;

    for (const struct estimate *b = bounds; b < bounds + workloads; b++) {
        sum = (struct estimate){0, sum.low + b->low, sum.high + b->high};
        speed = (struct estimate){0, speed.low + 1 / b->high, speed.high + 1 / b->low};
        most = greater(most, *b);
        fastest = greater(fastest, inverse(*b));
    }

    const struct estimate antt =
        spanning(metrics.antt, sum.low / (double)workloads, sum.high / (double)workloads);
    return (struct mix_metrics){
        .stp = spanning(metrics.stp, speed.low, speed.high),
        .antt = antt,
        .harmonic_speedup = inverse(antt),
        .fairness = spanning(metrics.fairness, 1 / (fastest.high * most.high),
                             fmin(1 / (fastest.low * most.low), 1)),
        /* It is one of the slowdowns, which has its own. */
        .max_slowdown = {metrics.max_slowdown.value, NAN, NAN},
    };
}

struct named_metric mix_metric(const struct mix_metrics *metrics, size_t index)
{
    const struct named_metric all[MIX_METRICS] = {
        {"stp", "STP", metrics->stp},
        {"antt", "ANTT", metrics->antt},
        {"harmonic_speedup", "harmonic speedup", metrics->harmonic_speedup},
        {"fairness", "fairness", metrics->fairness},
        {"max_slowdown", "max slowdown", metrics->max_slowdown},
    };

    return all[index];
}
