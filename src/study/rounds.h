/* Which rounds a study makes: those that are planned, and then more for the mixes that need them.
 */
#pragma once

#include "study/schedule.h"

struct rounds {
    struct arena *arena;
    const struct design *design;
    struct map done;            /* the cells of earlier attempts */
    uint64_t round, next;       /* the number of the latest, and of the one after it */
    uint64_t look;              /* at this many rounds, it looks at the results */
    struct selection selection; /* since the last look; or what --predict has chosen */
    bool *have_solo;            /* while that chooses, which takes several steps of round 0 */
    bool gave_up;               /* at --max-rounds, with mixes that need more */
};

struct rounds rounds_begin(struct arena *arena, const struct design *design,
                           const struct results *results);

/* The runs of a round, or of a step of one. False if there are no more. */
bool rounds_next(struct arena *arena, struct rounds *rounds, const struct results *results,
                 struct schedule *schedule);
