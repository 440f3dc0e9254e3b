/* What a study would do: its mixes, and how many runs there will be. */
#pragma once

#include "output/format.h"
#include "output/terminal.h"
#include "study/design.h"

void study_print_design(struct page page, const struct design *design, enum format format);
