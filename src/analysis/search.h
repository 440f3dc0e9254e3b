/* The most that fits: which values of one parameter keep a study's limits. */
#pragma once

#include "analysis/summary.h"

/* After the requirements have been assessed. A check then holds only if it has been confirmed. */
void summary_search(struct arena *arena, struct summary *summary);
