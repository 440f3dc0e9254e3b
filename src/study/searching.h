/* What --largest and --smallest ask of a design. */
#pragma once

#include "study/design.h"

/* Once the design has its mixes: checks that it can be searched, and fills in its `search`. */
bool design_settle_search(struct arena *arena, struct design *design, struct error *err);
