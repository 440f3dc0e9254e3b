#include "analysis/model.h"

#include <math.h>

/* How hard each is drawn to that of the average workload, in the weight of one point. */
#define OFFSET_PRIOR 0.05
#define SENSITIVITY_PRIOR 0.3
#define PRESSURE_PRIOR 0.3

enum {
    PASSES = 30,
    UNWEIGHTED_PASSES = 5
};

struct fit {
    struct model model;
    const struct model_point *points;
    double *weights;
    size_t count, workloads;
};

/* The sums for a weighted straight line. */
struct sums {
    double weight, x, xx, y, xy;
};

static void add(struct sums *sums, double weight, double x, double y)
{
    *sums = (struct sums){sums->weight + weight, sums->x + weight * x, sums->xx + weight * x * x,
                          sums->y + weight * y, sums->xy + weight * x * y};
}

static double mean_of(const double *values, size_t count, int power)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += pow(values[i], power);
    return sum / (double)count;
}

/* They are centred on 0, so that an offset is the slowdown beside an average aggressor. */
static void fit_pressures(const struct fit *f)
{
    SCOPED_ARENA(scratch);
    struct sums *sums = NEW_ARRAY(&scratch, struct sums, f->workloads);

    for (const struct model_point *p = f->points; p < f->points + f->count; p++)
        add(&sums[p->aggressor], f->weights[p - f->points], f->model.sensitivities[p->victim],
            p->log - f->model.offsets[p->victim]);
    for (size_t w = 0; w < f->workloads; w++)
        f->model.pressures[w] = sums[w].xy / (sums[w].xx + PRESSURE_PRIOR);

    const double mean = mean_of(f->model.pressures, f->workloads, 1);
    for (size_t w = 0; w < f->workloads; w++)
        f->model.pressures[w] -= mean;
}

/* Only the products are known. So sensitivities are scaled to a mean square of 1. */
static void fit_victims(const struct fit *f)
{
    SCOPED_ARENA(scratch);
    const struct model *m = &f->model;
    const double stiffness = SENSITIVITY_PRIOR * (mean_of(m->pressures, f->workloads, 2) + 1e-12);
    const struct sums prior = {OFFSET_PRIOR, 0, stiffness,
                               OFFSET_PRIOR * mean_of(m->offsets, f->workloads, 1),
                               stiffness * mean_of(m->sensitivities, f->workloads, 1)};
    struct sums *sums = NEW_ARRAY(&scratch, struct sums, f->workloads);

    for (size_t w = 0; w < f->workloads; w++)
        sums[w] = prior;
    for (const struct model_point *p = f->points; p < f->points + f->count; p++)
        add(&sums[p->victim], f->weights[p - f->points], m->pressures[p->aggressor], p->log);
    for (size_t w = 0; w < f->workloads; w++) {
        const struct sums s = sums[w];
        const double determinant = s.weight * s.xx - s.x * s.x;

        m->offsets[w] = (s.y * s.xx - s.x * s.xy) / determinant;
        m->sensitivities[w] = (s.weight * s.xy - s.x * s.y) / determinant;
    }

    const double scale = sqrt(mean_of(m->sensitivities, f->workloads, 2)) + 1e-12;
    for (size_t w = 0; w < f->workloads; w++) {
        m->sensitivities[w] /= scale;
        m->pressures[w] *= scale;
    }
}

/* Cauchy's weights, so that one odd pair does not bend its whole row and column. */
static void reweigh(const struct fit *f)
{
    for (size_t i = 0; i < f->count; i++)
        f->weights[i] =
            f->points[i].log - model_log(&f->model, f->points[i].victim, f->points[i].aggressor);

    const double variance = mean_of(f->weights, f->count, 2) + 1e-18;
    for (size_t i = 0; i < f->count; i++)
        f->weights[i] = 1 / (1 + f->weights[i] * f->weights[i] / variance);
}

/* By alternating least squares. */
struct model model_fit(struct arena *arena, const struct model_point *points, size_t count,
                       size_t workloads)
{
    SCOPED_ARENA(scratch);
    struct fit f = {{NEW_ARRAY(arena, double, workloads), NEW_ARRAY(arena, double, workloads),
                     NEW_ARRAY(arena, double, workloads), 0},
                    points,
                    NEW_ARRAY(&scratch, double, count),
                    count,
                    workloads};
    struct sums *rows = NEW_ARRAY(&scratch, struct sums, workloads);

    for (size_t i = 0; i < count; i++) {
        f.model.mean += points[i].log / (double)count;
        f.weights[i] = 1;
        add(&rows[points[i].victim], 1, 0, points[i].log);
    }
    for (size_t w = 0; w < workloads; w++) {
        f.model.offsets[w] = (rows[w].y + f.model.mean) / (rows[w].weight + 1);
        f.model.sensitivities[w] = 1;
    }
    for (int pass = 0; pass < PASSES; pass++) {
        fit_pressures(&f);
        fit_victims(&f);
        if (pass >= UNWEIGHTED_PASSES)
            reweigh(&f);
    }
    return f.model;
}
