/* Judges many ratios at once, so that a false finding among them is rare. */
#pragma once

#include <stdint.h>

#include "analysis/looks.h"
#include "base/error.h"
#include "base/warning.h"

#define DEFAULT_MARGIN 0.05

enum effect {
    EFFECT_UNJUDGED,
    EFFECT_UNRESOLVED,
    EFFECT_SLOWER,
    EFFECT_FASTER
};

enum finding {
    FINDING_NONE, /* it is not judged */
    FINDING_UNDECIDED,
    FINDING_SLOWER,
    FINDING_FASTER,
    FINDING_NEGLIGIBLE,
    FINDINGS
};

/* Until a family is judged, it has at most its looks and bounds. */
struct judgement {
    struct looks looks;
    enum effect verdict;
    enum finding finding;
    double p;               /* corrected, as the verdict is */
    struct estimate bounds; /* widened for the whole family; the finding follows from them */
    const char *withheld;   /* why it is undecided, if that is a doubt that no round will mend */
    bool is_coarse;         /* it is undecided because too few digits were printed; likewise */
    uint64_t rounds_needed; /* in all, to decide it; 0 if decided, or unknown */
};

struct family {
    struct judgement **at;
    size_t count;
};

/* It has its looks. */
void family_add(struct arena *arena, struct family *family, struct judgement *judgement);

/* Fills in the rest of each. */
void family_judge(struct family family, double margin);

/*
 * Whether rounding alone keeps a question open. `room` is how far the estimate is from the figure
 * in question, less the rounding.
 */
bool evidence_is_coarse(struct evidence evidence, double room);

/* For one that has been judged, and is known to lie within these bounds too. */
void judgement_narrow(struct judgement *judgement, struct estimate bounds, double margin);

/* Takes back the finding of one that has been judged. */
void judgement_withhold(struct judgement *judgement, enum warning_code cause);

/* The same for a slowdown, if one of its doubts speaks against the finding. */
void judgement_heed(struct judgement *judgement, struct doubts doubts);

/* Whether more rounds may decide it. */
static inline bool judgement_is_open(const struct judgement *judgement)
{
    return judgement->finding == FINDING_UNDECIDED && !judgement->withheld && !judgement->is_coarse;
}

bool margin_parse(const char *text, double *margin, struct error *err);

/* Both are NULL for what is not judged. */
const char *effect_name(enum effect effect);
const char *finding_name(enum finding finding);
