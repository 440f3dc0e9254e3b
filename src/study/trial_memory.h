/* What one attempt at a study has learnt about each baseline and mix, for their later runs. */
#pragma once

#include "base/map.h"
#include "record/record.h"
#include "study/design.h"

/* Each is 0 until it is learnt. */
struct trial_memory {
    double warm_up_cpu_ns;
    int64_t least_ns; /* for which it must run */
};

/* Set `arena`. */
struct trial_memories {
    struct arena *arena;
    struct map by_trial;
};

struct trial_memory *trial_memory_of(struct trial_memories *memories, const struct trial *trial);

/*
 * A workload that sometimes stalls has many chances to in a mix. If it has few alone, its own
 * stalls seem to be the neighbours' doing. So from now on it runs alone for as long as it did here.
 */
void trial_lengthen_baselines(struct trial_memories *memories, const struct design *design,
                              const struct trial *mix, const struct record *record);
