/* All that a reader must know before trusting a summary's figures. */
#pragma once

#include "analysis/summary.h"

/* Adds the warnings, and marks each figure that one of them puts in doubt. */
void summary_add_doubts(struct arena *arena, struct summary *summary);
