/* Which stored runs count, and what is missing, repeated or failed. */
#pragma once

#include "study/summary.h"

struct counted_trials {
    const struct trial_result **at;
    size_t count;
};

/* One whole run for each machine, mix and round that has any. Adds failures and warnings. */
struct counted_trials gaps_survey(struct arena *arena, struct summary *summary);
