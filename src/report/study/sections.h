/* The parts that a study's documents have in common. */
#pragma once

#include "output/document.h"
#include "report/study/matrix.h"

/* With more mixes than this, measures and the mixes' own figures are left to the other formats. */
enum {
    MOST_MIXES_IN_FULL = 6
};

/* The title; and the limits, the lead and the findings, or what a search has found. */
void add_answers(struct document *document, const struct summary *summary);

/* Gives whether all the mixes are in one. */
bool add_matrices(struct document *document, const struct summary *summary, struct mixes mixes);

/* Of each matrix, at most `most` rows; or columns. */
void add_victims(struct document *document, const struct summary *summary, struct mixes mixes,
                 size_t most);
void add_aggressors(struct document *document, const struct summary *summary, struct mixes mixes,
                    size_t most);

/* The functions of --profile. */
void add_gains(struct document *document, struct mixes mixes, bool briefly);

void add_variants(struct document *document, struct mixes mixes, bool in_full);
void add_rankings(struct document *document, const struct summary *summary, struct mixes mixes);

/* What the ratios are, and where the workloads ran. There is at least one mix. */
const char *legend_text(struct arena *arena, const struct summary *summary, bool of_variants);

/* What the marks on numbers mean, if there are any. */
void add_marks(struct document *document, const struct summary *summary);

/* The legend, what the marks mean, and the troubles. */
void add_closing(struct document *document, const struct summary *summary, size_t most_troubles);

/* Those of all the numbers that tables show. */
struct doubts doubts_shown(const struct summary *summary);

/* The failures and warnings: at most `most` of each. */
void describe_troubles(struct document *document, const struct summary *summary, size_t most);
