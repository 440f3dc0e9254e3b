/* The copy of an experiment file that a study's folder keeps. It has no secrets. */
#pragma once

#include "config/experiment.h"

/* Sets `*has_secrets` if a value that the study needs was masked, and else leaves it alone. */
const char *experiment_copy(struct arena *arena, const struct experiment *experiment,
                            bool *has_secrets);
