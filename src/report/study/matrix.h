/* Mixes in groups; and pairs as victims by aggressors. */
#pragma once

#include "analysis/summary.h"

/* Some mixes that follow each other in a summary. */
struct mixes {
    struct mix_summary *mixes;
    size_t count;
};

/* Those from `first` on that have its machine; or its parameters too. */
struct mixes mixes_like(const struct summary *summary, struct mix_summary *first, bool in_params);

#define FOR_EACH_GROUP(group, summary, among, in_params)                     \
    for (struct mixes group = {(among).mixes, 0};                            \
         ((group).mixes += (group).count) < (among).mixes + (among).count && \
         ((group) = mixes_like(summary, (group).mixes, in_params)).count;)

/* Whether any of them has no runs alone, as in a gate; and whether any has some. */
bool mixes_lack_baselines(struct mixes mixes);
bool mixes_have_baselines(struct mixes mixes);

/* The sweep's values and the variant; or "". */
const char *setting_of(struct arena *arena, const struct condition *condition);

/* False unless they are several pairs. */
bool matrix_of(struct arena *arena, const struct summary *summary, struct mixes group,
               struct matrix *matrix);

/* "1.32" if it differs, "=1.01" if it is negligible, "(1.04)" if it is undecided, and "~1.20" if it
 * is predicted. */
const char *matrix_text(struct arena *arena, const struct matrix_cell *cell);
