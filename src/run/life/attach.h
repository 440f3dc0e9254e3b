/* Attaches to what already runs. It is never signalled or moved. */
#pragma once

#include "run/state/run.h"

bool attach_start(struct run *run, struct member *member, struct error *err);
