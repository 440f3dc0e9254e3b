/* From a study's runs to its summary. */
#pragma once

#include "analysis/summary.h"

struct summary summary_of(struct arena *arena, const struct results *results);
