/* Values that the JSON of summaries, comparisons and placements share. */
#pragma once

#include "analysis/inference.h"
#include "base/emit.h"
#include "base/warning.h"

/* Null if it has no value. */
void put_estimate(struct emitter *json, const char *key, struct estimate estimate);
void put_doubts(struct emitter *json, struct doubts doubts);
