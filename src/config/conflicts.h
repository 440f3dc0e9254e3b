/* Options that contradict each other, or mean nothing without another. */
#pragma once

#include "config/options.h"

bool conflicts_check(struct option_uses uses, struct error *err);

/* The first option in use that the classic format cannot carry, or NULL. */
const struct option_use *conflicts_with_classic(struct option_uses uses);
