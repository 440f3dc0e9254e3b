/* Statistics of a sample. */
#pragma once

#include <stddef.h>

/* Ready for use when zeroed. */
struct moments {
    size_t count;
    double mean, least, most;
    double squares; /* the sum of squared distances from the mean */
};

void moments_add(struct moments *moments, double value);

/* Of the sample, which has at least two values. */
double moments_deviation(const struct moments *moments);

/* The least comes first. None is NaN. */
void sample_sort(double *values, size_t count);

/* The next value lies below it with this chance, whatever their distribution. */
double sorted_quantile(const double *sorted, size_t count, double share);

/* The mean of a sample without its extremes, for Student's t. */
struct trimmed_mean {
    double mean, error;
    size_t degrees_of_freedom;
};

/* Leaves out an eighth at either end. It sorts the values, of which there are at least two. */
struct trimmed_mean sample_trimmed_mean(double *values, size_t count);

/* The values of a statistic as each unit of a series is left out in turn. Zeroed, it has none. */
struct jackknife {
    struct moments values;
    double last, squared_steps;
};

void jackknife_add(struct jackknife *jackknife, double without_one);

/* The statistic's standard error. Both are NaN for a single unit. */
double jackknife_error(const struct jackknife *jackknife);

/*
 * The same from the steps between neighbours, for independent errors around a level that may move.
 * It is worth two thirds of the degrees of freedom.
 */
double jackknife_local_error(const struct jackknife *jackknife);

/* The chance that Student's t with these degrees of freedom lies further from 0 than `t`. */
double student_tails(double t, size_t degrees_of_freedom);

/* Its inverse. */
double student_critical(double tails, size_t degrees_of_freedom);

/* The chance that Fisher's F with these degrees of freedom stays below `ratio`. */
double fisher_below(double ratio, size_t above, size_t below);

/* Of the logarithm of a normal sample's variance, over the true one. */
struct log_variance {
    double mean, variance;
};

struct log_variance log_variance_with(size_t degrees_of_freedom);

/* The value that chi-square with these degrees of freedom stays below with this small chance. */
double chi_square_below(double chance, size_t degrees_of_freedom);
