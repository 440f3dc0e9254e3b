/* What a switchback asks of a study's workloads, and what it cannot do. */
#pragma once

#include "config/request.h"
#include "study/design.h"

/* For one point, once its workloads have all their keys. It takes the place of presets_apply. */
bool switchback_settle(struct arena *arena, struct pmus *pmus, struct request *request,
                       struct error *err);

/* Once the design has its mixes. */
bool switchback_check_design(const struct design *design, struct error *err);
