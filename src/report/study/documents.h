/* What a study's summary says: briefly for a terminal, and in full for a page. */
#pragma once

#include "analysis/summary.h"
#include "output/document.h"

void describe_briefly(struct document *document, const struct summary *summary);
void describe_in_full(struct document *document, const struct summary *summary);
