/* Which runs a round has, and in what order. */
#pragma once

#include "analysis/results.h"
#include "study/design.h"

struct planned_run {
    const struct trial *trial;
    enum trial_kind kind;
    int64_t mix; /* UNKNOWN for a baseline */
    bool warms_up;
};

struct schedule {
    struct planned_run *at;
    size_t count;
};

/* The cells that have a whole run, for schedule_round. */
struct map schedule_done(struct arena *arena, const struct results *results);

/* Those, and the ones whose mix has run at all in an attempt that is not among `earlier`. */
struct map schedule_tried(struct arena *arena, const struct results *results,
                          const struct map *earlier);

/* Zeroed, it is all that this shard has of the round. */
struct selection {
    bool *mixes;
    bool *controls;  /* the baselines that run twice; NULL for all */
    bool *have_solo; /* those that have run earlier in this round; or NULL */
};

/* This shard's mixes of the round that are not done, with fresh baselines; shuffled by the seed. */
struct schedule schedule_round(struct arena *arena, const struct design *design,
                               const struct map *done, uint64_t round, struct selection selection);

/* Before those runs: each of their workloads alone, `warmup` times. */
struct schedule schedule_with_warm_up(struct arena *arena, const struct design *design,
                                      struct schedule round);

/* A mix and then its baselines, to be sampled. */
struct schedule schedule_profile(struct arena *arena, const struct design *design, size_t mix);

/* The runs that are left of the planned rounds. With --predict, that is a guess. */
uint64_t schedule_count(const struct design *design, const struct map *done);

/* How long those will take, by the stored runs. NaN if there are none. */
double schedule_seconds(const struct design *design, const struct map *done,
                        const struct results *stored);

/* Whether this shard has yet to sample the mix. That falls to the one with its first round. */
bool schedule_owes_profile(const struct design *design, const struct results *results, size_t mix);
