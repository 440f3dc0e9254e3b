/* All contact with hwloc. */
#pragma once

#include "base/error.h"
#include "machine/topology.h"

/* Takes a millisecond, and far more on large machines: ask only when the answer is needed. */
bool topology_load(struct arena *arena, struct topology *topology, struct error *err);
