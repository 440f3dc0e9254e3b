/* Before a study runs: whether it will have what --require and --protect name. */
#pragma once

#include "study/design.h"

/* The design has its points. This fills in what it keeps of the limits. */
bool subjects_check(struct arena *arena, struct design *design, struct error *err);
