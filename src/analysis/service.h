/* A service has no completions of its own, so it is compared for one completion of its client. */
#pragma once

#include "analysis/summary.h"

/*
 * Fills in the client and the changes of the mix's member at `index`. The client is the workload in
 * whose baselines the service was busiest.
 */
void service_summarize(struct arena *arena, const struct results *results,
                       struct trial_results trials, size_t index, struct member_summary *service);
