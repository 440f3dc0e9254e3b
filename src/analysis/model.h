/*
 * In logarithms, a slowdown is the victim's offset, plus its sensitivity times the aggressor's
 * pressure.
 */
#pragma once

#include "base/arena.h"

struct model_point {
    size_t victim, aggressor;
    double log;
};

/* Each array has a value for each workload. */
struct model {
    double *offsets, *sensitivities, *pressures;
    double mean; /* of the points, which is all that one could say without a model */
};

struct model model_fit(struct arena *arena, const struct model_point *points, size_t count,
                       size_t workloads);

static inline double model_log(const struct model *model, size_t victim, size_t aggressor)
{
    return model->offsets[victim] + model->sensitivities[victim] * model->pressures[aggressor];
}
