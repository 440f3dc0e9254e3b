/* Which stored runs count, and what is missing, repeated or failed. */
#pragma once

#include "analysis/summary.h"

/* One whole run for each machine, mix and round that has any. Adds failures and warnings. */
struct trial_results coverage_of(struct arena *arena, struct summary *summary);
