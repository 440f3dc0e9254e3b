/* What there is to say about a study, for people. */
#pragma once

#include "analysis/summary.h"
#include "output/document.h"

/* What fits a terminal. */
void describe_briefly(struct document *document, const struct summary *summary);

/* All of it, with figures, the method and the machine. */
void describe_in_full(struct document *document, const struct summary *summary);

/* The tables that a paper or a review needs. */
void describe_for_paper(struct document *document, const struct summary *summary);

/* The failures and the warnings; at most `most` of each. */
void describe_troubles(struct document *document, const struct summary *summary, size_t most);
