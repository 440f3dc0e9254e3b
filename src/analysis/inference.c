#include "analysis/inference.h"

#include <math.h>
#include <sys/param.h>

#include "base/stats.h"

static struct moments moments_of(const double *values, size_t count)
{
    struct moments moments = {0};

    for (size_t i = 0; i < count; i++)
        moments_add(&moments, values[i]);
    return moments;
}

static double standard_error(const struct moments *moments)
{
    return moments_deviation(moments) / sqrt((double)moments->count);
}

static double margin(const struct moments *moments, double risk)
{
    return moments->count < 2
               ? NAN
               : student_critical(risk, moments->count - 1) * standard_error(moments);
}

static struct estimate around(double value, double log_margin)
{
    return (struct estimate){value, value * exp(-log_margin), value * exp(log_margin)};
}

static struct estimate ratio_of(struct moments logs, double risk)
{
    return logs.count ? around(exp(logs.mean), margin(&logs, risk)) : NO_ESTIMATE;
}

struct estimate estimate_mean(const double *values, size_t count)
{
    const struct moments moments = moments_of(values, count);
    const double reach = margin(&moments, RISK);

    return count ? (struct estimate){moments.mean, moments.mean - reach, moments.mean + reach}
                 : NO_ESTIMATE;
}

struct estimate estimate_ratio(const double *logs, size_t count)
{
    return ratio_of(moments_of(logs, count), RISK);
}

struct evidence evidence_of(const double *logs, size_t count, double least_variance)
{
    const struct moments moments = moments_of(logs, count);

    if (count < 2)
        return (struct evidence){count, count ? moments.mean : NAN, NAN, 0, 1};
    return (struct evidence){count, moments.mean,
                             fmax(standard_error(&moments), sqrt(least_variance / (double)count)),
                             count - 1, 1};
}

double evidence_chance(struct evidence evidence)
{
    return !evidence.freedom || evidence.mean == 0
               ? 1
               : fmin(student_tails(evidence.mean / evidence.error, evidence.freedom) /
                          evidence.share,
                      1);
}

double evidence_reach(struct evidence evidence, double risk)
{
    return evidence.freedom
               ? student_critical(risk * evidence.share, evidence.freedom) * evidence.error
               : NAN;
}

struct estimate evidence_bounds(struct evidence evidence, double risk)
{
    return around(exp(evidence.mean), evidence_reach(evidence, risk));
}

struct evidence evidence_of_change(struct evidence before, struct evidence after)
{
    const double a = before.error * before.error, b = after.error * after.error;
    const size_t least = MIN(before.freedom, after.freedom);
    const double freedom =
        (a + b) * (a + b) / (a * a / (double)before.freedom + b * b / (double)after.freedom);

    return (struct evidence){MIN(before.rounds, after.rounds), after.mean - before.mean,
                             sqrt(a + b),
                             least && freedom > (double)least ? (size_t)(freedom + 1e-9) : least,
                             fmin(before.share, after.share)};
}

/*
 * The sum of the slowdowns to a power. The delta method gives its error: each round's logarithms
 * are weighted by their terms' shares, which keeps whatever the workloads' errors have in common.
 */
static struct estimate sum_of_powers(const double *const *logs, size_t workloads, size_t rounds,
                                     double power)
{
    SCOPED_ARENA(scratch);
    double *weighted = NEW_ARRAY(&scratch, double, rounds);
    double sum = 0;

    for (size_t w = 0; w < workloads; w++) {
        const double term = exp(power * moments_of(logs[w], rounds).mean);

        sum += term;
        for (size_t r = 0; r < rounds; r++)
            weighted[r] += term * logs[w][r];
    }

    const struct moments moments = moments_of(weighted, rounds);
    return around(sum, margin(&moments, RISK) / sum);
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
static struct estimate max_slowdown(const double *const *logs, size_t workloads, size_t rounds)
{
    struct estimate most = NO_ESTIMATE;

    for (size_t w = 0; w < workloads; w++)
        most = greater(most, ratio_of(moments_of(logs[w], rounds), RISK / (double)workloads));
    return most;
}

/* Likewise, over the ratios of every two slowdowns. */
static struct estimate unfairness(const double *const *logs, size_t workloads, size_t rounds)
{
    const double pairs = (double)workloads * (double)(workloads - 1) / 2;
    struct estimate most = around(1, rounds < 2 ? NAN : 0);

    for (size_t a = 0; a < workloads; a++) {
        for (size_t b = a + 1; b < workloads; b++) {
            struct moments gap = {0};

            for (size_t r = 0; r < rounds; r++)
                moments_add(&gap, logs[a][r] - logs[b][r]);

            const struct estimate ratio = ratio_of(gap, RISK / pairs);
            most = greater(most, greater(ratio, inverse(ratio)));
        }
    }
    return most;
}

struct mix_metrics metrics_of_mix(const double *const *logs, size_t workloads, size_t rounds)
{
    if (!workloads || !rounds)
        return (struct mix_metrics){NO_ESTIMATE, NO_ESTIMATE, NO_ESTIMATE, NO_ESTIMATE,
                                    NO_ESTIMATE};

    const struct estimate sum = sum_of_powers(logs, workloads, rounds, 1);
    const double n = (double)workloads;
    const struct estimate antt = {sum.value / n, sum.low / n, sum.high / n};

    return (struct mix_metrics){
        .stp = sum_of_powers(logs, workloads, rounds, -1),
        .antt = antt,
        .harmonic_speedup = inverse(antt),
        .fairness = inverse(unfairness(logs, workloads, rounds)),
        .max_slowdown = max_slowdown(logs, workloads, rounds),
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
