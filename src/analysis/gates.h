/* Checks a study's requirements. */
#pragma once

#include "analysis/summary.h"

void gates_check(struct arena *arena, struct summary *summary);

/* Why the study cannot pass any limit, or NULL. */
const char *summary_obstacle(struct arena *arena, const struct summary *summary);
