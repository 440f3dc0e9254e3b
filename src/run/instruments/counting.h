/* The instruments that count and sample a whole workload. */
#pragma once

#include "run/state/instrument.h"

/* It fills the workload's meter, which the window reads by itself: nothing may come in between. */
extern const struct instrument counters_instrument;
extern const struct instrument samples_instrument;

/* Whether it stayed on its CPUs. */
extern const struct instrument affinity_watch_instrument;
