/* Which rounds a study makes: those that are planned, and then what its strategies ask for. */
#pragma once

#include "study/schedule.h"

struct rounds {
    struct arena *arena; /* that holds the design */
    struct design *design;
    struct map done;            /* as from schedule_done, with what this attempt has planned */
    uint64_t round, next;       /* the number of the latest, and of the one after it */
    uint64_t look;              /* at this many rounds, it looks at the results */
    struct selection selection; /* what the last look has chosen */
    const char *shortfall;      /* why it needs more rounds than --max-rounds allows; or NULL */
};

struct rounds rounds_begin(struct arena *arena, struct design *design,
                           const struct results *results);

enum rounds_state {
    ROUNDS_GO_ON,
    ROUNDS_OVER,
    ROUNDS_FAILED
};

/* Gives the runs of the next round; or more of the first, for mixes that it adds to the design. */
enum rounds_state rounds_next(struct arena *arena, struct rounds *rounds,
                              const struct results *results, struct schedule *schedule,
                              struct error *err);
