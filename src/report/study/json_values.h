/* Values that the JSON of summaries, comparisons and placements share. */
#pragma once

#include "analysis/prediction.h"
#include "base/emit.h"
#include "base/warning.h"

/* Null if it has no value. */
void put_estimate(struct emitter *json, const char *key, struct estimate estimate);
void put_doubts(struct emitter *json, struct doubts doubts);

/* Those that are known; or the predicted alone. */
void put_cells(struct emitter *json, const struct matrix *matrix, bool only_predicted);
void put_pairs(struct emitter *json, const char *key, const struct matrix *matrix,
               struct pair_list pairs);

/* How the model did on the cells that were kept out of its fit; or null. */
void put_model_check(struct emitter *json, const struct prediction *prediction);
