/* Options that contradict each other, or mean nothing without another. */
#pragma once

#include "config/options.h"

bool conflicts_check(struct givens givens, struct error *err);

/* The first option in use that the classic format cannot carry, or NULL. */
const struct given *conflicts_with_classic(struct givens givens);
