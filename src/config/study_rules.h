/* What a study asks of a request, beyond what a run does: its defaults, and what it refuses. */
#pragma once

#include "config/request.h"

/* Once for the whole study. What is not given comes from its folder, or is a default. */
bool study_settle_options(struct study_options *options, struct option_uses uses,
                          struct error *err);

/* For each point of the sweep: makes its runs compare the same work, or fails. */
bool study_settle_request(struct arena *arena, struct pmus *pmus, struct request *request,
                          struct error *err);
