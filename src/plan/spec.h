/* Command specs: `-- [@DIR] COMMAND [ARG...] ['<' FILE] -- ...` */
#pragma once

#include "plan/plan.h"

/* Appends a workload for each spec in `words`, which are what follows the first "--". */
bool specs_parse(struct arena *arena, struct strings words, const char *separator,
                 struct plan *plan, struct error *err);
