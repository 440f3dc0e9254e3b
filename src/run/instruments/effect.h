/* Watches for what keeps a control from doing anything, though the kernel has accepted it. */
#pragma once

#include "run/state/instrument.h"

extern const struct instrument effect_instrument;
