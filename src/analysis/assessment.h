/* Checks a study's requirements. */
#pragma once

#include "analysis/summary.h"

void summary_assess(struct arena *arena, struct summary *summary);

/* Refuses the first requirement that turns out to say the opposite of what it seems to. */
bool assessments_check_directions(const struct summary *summary, struct error *err);

/* Why the study cannot pass any limit, or NULL. */
const char *summary_obstacle(struct arena *arena, const struct summary *summary);
