/* From a command line and an experiment file to a study's design. */
#pragma once

#include "config/request.h"

/* `first` gets the request of the first point, for what is the same at all. */
bool sweep_design(struct arena *arena, struct pmus *pmus, struct invocation *invocation,
                  struct design *design, struct request *first, struct error *err);
