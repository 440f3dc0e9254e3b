#include "base/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* Welford's way, which does not lose a small spread around a large mean. */
void moments_add(struct moments *moments, double value)
{
    const double distance = value - moments->mean;

    moments->count++;
    moments->mean += distance / (double)moments->count;
    moments->squares += distance * (value - moments->mean);
    if (moments->count == 1 || value < moments->least)
        moments->least = value;
    if (moments->count == 1 || value > moments->most)
        moments->most = value;
}

double moments_deviation(const struct moments *moments)
{
    return sqrt(moments->squares / (double)(moments->count - 1));
}

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double x, double a, double b)
{
    const double tiny = 1e-300;
    double fraction = 1;
    double c = 1;
    double d = 0;

    if (x <= 0)
        return 0;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    for (int i = 1; i < 10000 && fabs(c * d - 1) > 1e-14; i++) {
        const double m = floor(i / 2.0);
        const double term = i % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                  : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

        d = 1 / (1 + term * d + tiny);
        c = 1 + term / c + tiny;
        fraction *= c * d;
    }
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / (a * fraction);
}

double student_tails(double t, size_t degrees_of_freedom)
{
    return incomplete_beta((double)degrees_of_freedom / ((double)degrees_of_freedom + t * t),
                           (double)degrees_of_freedom / 2, 0.5);
}

double student_critical(double tails, size_t degrees_of_freedom)
{
    enum {
        ROWS = 64,
        WAYS = 8
    };
    /* A study asks for the same few values thousands of times. */
    static struct critical_value {
        double tails, critical;
        size_t degrees_of_freedom;
    } known[ROWS][WAYS];
    struct critical_value *row = known[degrees_of_freedom % ROWS];
    double low = 1e-6;
    double high = 1e18;

    for (size_t i = 0; i < WAYS; i++)
        if (row[i].degrees_of_freedom == degrees_of_freedom && row[i].tails == tails)
            return row[i].critical;
    while (high / low > 1 + 1e-12) {
        const double middle = sqrt(low * high);

        *(student_tails(middle, degrees_of_freedom) > tails ? &low : &high) = middle;
    }
    memmove(row + 1, row, (WAYS - 1) * sizeof *row);
    row[0] = (struct critical_value){tails, high, degrees_of_freedom};
    return high;
}

double fisher_below(double ratio, size_t above, size_t below)
{
    const double part = ratio * (double)above;

    return incomplete_beta(part / (part + (double)below), (double)above / 2, (double)below / 2);
}

/*
 * They come from the digamma and trigamma functions at half the degrees of freedom. Those go by
 * their recurrences, up to where their asymptotic series are good (DLMF 5.11.2 and 5.15.8).
 */
struct log_variance log_variance_with(size_t degrees_of_freedom)
{
    double x = (double)degrees_of_freedom / 2;
    struct log_variance result = {-log(x), 0};

    while (x < 10) {
        result.mean -= 1 / x;
        result.variance += 1 / (x * x);
        x++;
    }
    result.mean += log(x) - 1 / (2 * x) - 1 / (12 * x * x);
    result.variance += 1 / x + 1 / (2 * x * x) + 1 / (6 * x * x * x);
    return result;
}

/* The regularised incomplete gamma function, by its series (DLMF 8.7.1). `x` is at most `a`. */
static double incomplete_gamma(double x, double a)
{
    double term = 1;
    double sum = 1;

    for (int i = 1; term > 1e-14 * sum; i++) {
        term *= x / (a + i);
        sum += term;
    }
    return exp(a * log(x) - x - lgamma(a + 1)) * sum;
}

double chi_square_below(double chance, size_t degrees_of_freedom)
{
    double low = 1e-100;
    double high = (double)degrees_of_freedom;

    while (high / low > 1 + 1e-9) {
        const double middle = sqrt(low * high);

        if (incomplete_gamma(middle / 2, (double)degrees_of_freedom / 2) < chance)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static int least_first(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

void sample_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, least_first);
}

double sorted_quantile(const double *sorted, size_t count, double share)
{
    const double rank = fmin(share * (double)(count + 1), (double)count) - 1;
    const size_t below = (size_t)rank, above = below + 1 < count ? below + 1 : below;

    return sorted[below] + (rank - (double)below) * (sorted[above] - sorted[below]);
}

/* The error is Tukey and McLaughlin's: each extreme counts as the nearest value that is kept. */
struct trimmed_mean sample_trimmed_mean(double *values, size_t count)
{
    const size_t first = count / 8, last = count - 1 - first;
    struct moments kept = {0}, winsorized = {0};

    sample_sort(values, count);
    for (size_t i = 0; i < count; i++) {
        moments_add(&winsorized, fmin(fmax(values[i], values[first]), values[last]));
        if (i >= first && i <= last)
            moments_add(&kept, values[i]);
    }
    return (struct trimmed_mean){kept.mean,
                                 sqrt(winsorized.squares / (double)(kept.count * (kept.count - 1))),
                                 kept.count - 1};
}

void jackknife_add(struct jackknife *jackknife, double without_one)
{
    if (jackknife->values.count)
        jackknife->squared_steps += pow(without_one - jackknife->last, 2);
    jackknife->last = without_one;
    moments_add(&jackknife->values, without_one);
}

static double error_from(double squares, size_t count)
{
    return count > 1 ? sqrt(squares * (double)(count - 1) / (double)count) : NAN;
}

double jackknife_error(const struct jackknife *jackknife)
{
    return error_from(jackknife->values.squares, jackknife->values.count);
}

double jackknife_local_error(const struct jackknife *jackknife)
{
    return error_from(jackknife->squared_steps / 2, jackknife->values.count);
}
