/*
 * Fills in a matrix from a few of its pairs, and says which to measure. It goes by the cells alone,
 * so a study and a file that have the same get the same. docs/prediction.md has the method.
 */
#pragma once

#include "analysis/matrix.h"

enum prediction_state {
    PREDICTION_UNNEEDED,
    PREDICTION_PENDING, /* until `next` is measured */
    PREDICTION_USELESS, /* the model is no better than the mean */
    PREDICTION_MADE
};

struct prediction {
    enum prediction_state state;
    struct pair_list next;
    size_t predicted, unknown; /* cells; of the unknown, those off the diagonal */

    /* On the cells that were kept out of the fit. The errors are shares, and NaN without those. */
    size_t checked;
    double median_error, median_error_of_mean, band;
};

struct prediction matrix_predict(struct arena *arena, const struct matrix *matrix);

/* Adds one that says what was predicted, or why nothing was. */
void prediction_warn(struct arena *arena, const struct prediction *prediction,
                     struct warnings *warnings);

enum {
    PREDICTION_PROBES = 3 /* the workloads that run beside all others */
};

/* How many pairs are kept out of the fit; 0 if so few workloads are better measured in full. */
size_t prediction_check_pairs(size_t workloads);
