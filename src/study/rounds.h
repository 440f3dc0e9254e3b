/* Which rounds a study makes: those that are planned, and then more for the mixes that need them.
 */
#pragma once

#include "study/schedule.h"

struct rounds {
    struct arena *arena;
    const struct design *design;
    struct names done; /* the cells of earlier attempts */
    uint64_t next;
    uint64_t look;              /* at this many rounds, it looks at the results */
    struct selection selection; /* since the last look */
    bool gave_up;               /* at --max-rounds, with mixes that need more */
};

struct rounds rounds_begin(struct arena *arena, const struct design *design,
                           const struct results *results);

/* The runs of the round with the number `rounds->next`, which then grows. False if there is none.
 */
bool rounds_next(struct arena *arena, struct rounds *rounds, const struct results *results,
                 struct schedule *schedule);
