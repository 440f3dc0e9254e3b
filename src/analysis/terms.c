#include "analysis/terms.h"

#include <math.h>

#include "base/stats.h"

double rounding_of_log(double value, double resolution)
{
    /* A mean of ones and zeros may lie within its rounding of 0. Its bounds must stay finite. */
    return -log1p(-fmin(resolution / 2 / value, 0.999));
}

struct weighted_value weighted_mean(const struct weighted_value *values, size_t count)
{
    struct weighted_value mean = {count ? 0 : NAN, 0, 0};

    for (size_t i = 0; i < count; i++) {
        mean.weight += values[i].weight;
        mean.value += (values[i].value - mean.value) * (values[i].weight / mean.weight);
        mean.resolution +=
            (values[i].resolution - mean.resolution) * (values[i].weight / mean.weight);
    }
    return mean;
}

/* How far one of `count` values draws their mean, times that count. */
static double pull_of(struct weighted_value one, struct weighted_value mean, size_t count)
{
    return (one.value - mean.value) * (one.weight * (double)count / mean.weight);
}

struct sample terms_of_mean(struct arena *arena, const struct weighted_value *values, size_t count,
                            const uint32_t *repetitions)
{
    const struct weighted_value mean = weighted_mean(values, count);
    double *terms = NEW_ARRAY(arena, double, count);

    for (size_t i = 0; i < count; i++)
        terms[i] = mean.value + pull_of(values[i], mean, count);
    return (struct sample){terms, count, repetitions, .rounding = mean.resolution / 2};
}

/*
 * A few values of a skewed measure mostly lack its tail, and then seem to vary less than they do.
 * So the terms are spread at least as widely as Cox's formula says of lognormal ratios.
 */
static double stretch_for(const struct moments *pulls, const struct moments *logs)
{
    if (pulls->count < 2 || pulls->squares <= 0)
        return 1;

    const double n = (double)logs->count;
    const double variance = logs->squares / (n - 1);
    const double least = variance + variance * variance * n / (2 * (n - 1));
    return fmax(sqrt(least) / moments_deviation(pulls), 1);
}

struct sample terms_of_log_ratio(struct arena *arena, const struct weighted_value *above,
                                 const struct weighted_value *below, size_t count,
                                 const uint32_t *repetitions)
{
    static const struct weighted_value one = {1, 1, 0};
    const struct weighted_value top = weighted_mean(above, count);
    const struct weighted_value bottom = below ? weighted_mean(below, count) : one;
    double *terms = NEW_ARRAY(arena, double, count);
    struct moments pulls = {0};
    struct moments logs = {0};

    for (size_t i = 0; i < count; i++) {
        const struct weighted_value divisor = below ? below[i] : one;

        terms[i] = pull_of(above[i], top, count) / top.value -
                   pull_of(divisor, bottom, count) / bottom.value;
        moments_add(&pulls, terms[i]);
        moments_add(&logs, log(above[i].value / divisor.value));
    }

    const double stretch = stretch_for(&pulls, &logs);
    for (size_t i = 0; i < count; i++)
        terms[i] = log(top.value / bottom.value) + stretch * (terms[i] - pulls.mean);
    return (struct sample){terms, count, repetitions,
                           .rounding = rounding_of_log(top.value, top.resolution) +
                                       rounding_of_log(bottom.value, bottom.resolution)};
}
