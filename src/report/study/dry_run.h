/* What a study would do: its mixes, and how many runs there will be. */
#pragma once

#include "analysis/results.h"
#include "output/format.h"
#include "output/terminal.h"
#include "study/design.h"

/* `stored` has the runs of the results folder, if any. With `goes_on`, they are not made again. */
void study_print_design(struct page page, const struct design *design, const struct results *stored,
                        bool goes_on, enum format format);
