/* How far two runs alone differ, which is the least that any slowdown can be known to. */
#pragma once

#include "analysis/summary.h"

void summary_add_floors(struct arena *arena, struct summary *summary);
