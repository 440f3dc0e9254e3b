/* The instrument for the numbers that a workload prints. It reads them when the window is over. */
#pragma once

#include "run/state/instrument.h"

extern const struct instrument metrics_instrument;
