/* What a search has found. Each of these is for a summary that has one. */
#pragma once

#include "analysis/track.h"
#include "base/emit.h"
#include "output/document.h"

/* "a<3.5 holds at n=2, and is broken at 3." It is that of the best track. */
const char *search_answer_text(struct arena *arena, const struct summary *summary);

/* The answer, its gain, and any ranking. */
void describe_search(struct document *document, const struct summary *summary);

/* A table for each track, with the values that have run. */
void add_search_tables(struct document *document, const struct summary *summary);

/* How to read those. There is at least one mix. */
const char *search_legend(struct arena *arena, const struct summary *summary);

/* That as a paragraph, if there is a mix. */
void add_search_legend(struct document *document, const struct summary *summary);

/* The command that goes on, if more runs could tell more. */
void describe_search_step(struct document *document, const struct summary *summary);

void put_search(struct emitter *json, const struct summary *summary);
