/* What a round is to run. */
#pragma once

#include "base/map.h"

/* Zeroed, it is all that this shard has of a round. Each map is a set of ids. */
struct selection {
    bool is_chosen;        /* a look has chosen the next three */
    struct map mixes;      /* that run */
    struct map twice;      /* the baselines that get a control run */
    struct map confirming; /* the mixes whose runs confirm a choice that has been made */
    struct map have_run;   /* the baselines that have run earlier in this round */
};
