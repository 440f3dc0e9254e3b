/*
 * The order of the runs in a block. Neighbouring runs differ less than distant ones, so those that
 * are compared stand close together. All that leaves open is drawn at random.
 */
#pragma once

#include "study/trial.h"

struct planned_run {
    const struct trial *trial;
    enum trial_kind kind;
    int64_t mix; /* UNKNOWN for a baseline */
    bool warms_up, confirms;
};

struct schedule {
    struct planned_run *at;
    size_t count;
};

void schedule_append(struct arena *arena, struct schedule *schedule, struct schedule more);

/* In `alone`, the runs of one baseline follow each other. Both lists may be reordered. */
struct schedule order_block(struct arena *arena, struct schedule mixes, struct schedule alone,
                            uint64_t *random);
