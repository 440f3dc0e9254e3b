/* Where the workloads of a study's mixes ran, and what they shared there. */
#pragma once

#include "report/study/matrix.h"

/* "Placement: the workloads shared CPU 0." There is at least one mix. */
const char *mixes_placement(struct arena *arena, struct mixes mixes);

/* The innermost level at which any two shared something, or "none". NULL if that is unknown. */
const char *condition_shared(const struct condition *condition);
