/* The instruments of --per-process and --per-switch, which give records of their own. */
#pragma once

#include "run/state/instrument.h"

extern const struct instrument per_process_instrument, per_switch_instrument;
