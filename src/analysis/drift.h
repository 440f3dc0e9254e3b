/* Notices baselines that change from round to round, as when a file grows or a machine warms up. */
#pragma once

#include "analysis/summary.h"

void summary_warn_of_drift(struct arena *arena, struct summary *summary);
