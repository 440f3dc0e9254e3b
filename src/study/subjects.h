/* What --require and --protect name, checked before anything runs. */
#pragma once

#include "study/design.h"

bool subjects_check(const struct plan *pool, const struct study_options *options,
                    struct error *err);
