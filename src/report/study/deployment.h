/* The settings of a search's answer, or of the best variant, as a deployment takes them. */
#pragma once

#include <stdio.h>

#include "analysis/summary.h"
#include "output/format.h"

/* `format` is one of DEPLOYMENT_FORMATS. Its warnings go to standard error too. */
bool study_print_deployment(FILE *out, const struct summary *summary, enum format format,
                            struct error *err);

/* Refuses such a format for a study that neither searches nor ranks. */
bool deployment_check(enum format format, bool has_choice, struct error *err);
