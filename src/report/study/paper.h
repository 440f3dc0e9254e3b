/* A study's tables for a paper or a review: all of them, or one. */
#pragma once

#include "analysis/summary.h"
#include "output/document.h"

void describe_for_paper(struct document *document, const struct summary *summary);

/* Its caption says all that it needs. `label` is for LaTeX, and may be NULL. */
bool describe_table(struct document *document, const struct summary *summary, const char *name,
                    const char *label, struct error *err);

/* Whether some study could have it. Each may be NULL. */
bool table_check(const char *name, const char *label, struct error *err);
