/* What a workload has read and written, and what its cgroup and its resctrl group say of it. */
#pragma once

#include "run/state/instrument.h"

extern const struct instrument resources_instrument;

/* Adds the measures that this workload may get, without values. */
void resources_list_measures(struct arena *arena, const struct workload *workload,
                             struct measures *measures);
