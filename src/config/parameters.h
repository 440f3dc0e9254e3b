/* The parameters of a sweep, from the experiment file and from --sweep. */
#pragma once

#include "config/request.h"

/* Makes them all sweeps of its experiment, and checks that each will have an effect. */
bool parameters_settle(struct arena *arena, struct invocation *invocation, struct error *err);
