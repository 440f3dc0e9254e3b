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

struct matrix {
    struct strings names;
    const struct member_summary **cells; /* a row for each victim. NULL where a pair is missing */
};

/* False unless they are several pairs. */
bool matrix_of(struct arena *arena, struct mixes group, struct matrix *matrix);

/* "1.32" if it differs, "=1.01" if it is negligible, and "(1.04)" if it is undecided. */
const char *matrix_text(struct arena *arena, const struct change *slowdown);
