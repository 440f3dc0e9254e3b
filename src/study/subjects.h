/* What --require and --protect name, checked before anything runs. */
#pragma once

#include "analysis/requirement.h"
#include "plan/plan.h"

bool subjects_check(const struct plan *pool, struct requirements requirements, const char *protect,
                    struct error *err);
