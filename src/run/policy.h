/* The two ways to start workloads: all together, or in turn as the jobs of a queue. */
#pragma once

#include "run/run.h"

const struct policy *policy_of(const struct plan *plan);
