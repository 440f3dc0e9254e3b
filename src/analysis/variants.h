/* Compares the variants of a mix with each other. */
#pragma once

#include "analysis/summary.h"

/* Fills in `versus_default`; and the rankings, if the study protects something. */
void variants_compare(struct arena *arena, struct summary *summary);
