/* All contact with hwloc. */
#pragma once

#include "machine/topology.h"

/* Fills in the sites, in no order. */
bool survey_machine(struct arena *arena, struct topology *topology, struct error *err);
