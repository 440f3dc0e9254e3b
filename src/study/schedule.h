/* Which runs a round has, and in what order. */
#pragma once

#include "analysis/results.h"
#include "study/design.h"
#include "study/order.h"
#include "study/selection.h"

/* The set of mixes that have a whole run, by round and id. A gate's runs do only for a gate. */
struct map schedule_done(struct arena *arena, const struct design *design,
                         const struct results *results);

/* Those, and the ones that have run at all in an attempt whose id is not in the set `earlier`. */
struct map schedule_tried(struct arena *arena, const struct design *design,
                          const struct results *results, const struct map *earlier);

/* The selected mixes of the round that are not done, with fresh baselines. The seed orders them. */
struct schedule schedule_round(struct arena *arena, const struct design *design,
                               const struct map *done, uint64_t round,
                               const struct selection *selection);

/* Before those runs: each of their workloads alone, or in a gate each build, `warmup` times. */
struct schedule schedule_with_warm_up(struct arena *arena, const struct design *design,
                                      struct schedule round);

/* The mix at this position and then its baselines, to be sampled. */
struct schedule schedule_profile(struct arena *arena, const struct design *design, size_t mix);

/*
 * The runs that are left of the planned rounds. If a strategy adds mixes, that is a guess. If one
 * steers, it is a guess for the whole study.
 */
uint64_t schedule_count(const struct design *design, const struct map *done);

/* How long those will take, by the stored runs. NaN if there are none. */
double schedule_seconds(const struct design *design, const struct map *done,
                        const struct results *stored);

/* Whether this shard has yet to sample the mix. That falls to the one with its first round. */
bool schedule_owes_profile(const struct design *design, const struct results *results, size_t mix);
