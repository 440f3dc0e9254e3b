/* The figures of a study, for its page or for a paper. */
#pragma once

#include "output/document.h"
#include "report/study/matrix.h"
#include "study/design.h"

/* All that these mixes of one machine have. */
void figures_add(struct document *document, const struct summary *summary, struct mixes mixes);

/* One, as wide as a column. Without a `name`, the one that says most. */
bool figure_draw(struct drawing *drawing, const struct summary *summary, const char *name,
                 struct error *err);

/* Before a study runs: whether it will have this one. `name` may be NULL. */
bool figure_check(const struct design *design, const char *name, struct error *err);
