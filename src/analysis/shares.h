/*
 * How a study's planned runs of mixes are shared among its shards. The runs stand in a line, round
 * after round, and each shard takes one stretch of it. That needs the fewest baselines.
 */
#pragma once

#include <stdint.h>

struct shares {
    uint64_t rounds, mixes, shards;
};

/* A mix in a round. `mix` is its position among the study's. */
struct turn {
    uint64_t round, mix;
};

/* Shards are numbered from 1. */
uint64_t shares_owner(struct shares shares, struct turn turn);
uint64_t shares_size(struct shares shares, uint64_t shard);

/* The shard has nothing outside the rounds from `first` to just before `end`. */
struct round_range {
    uint64_t first, end;
};

struct round_range shares_rounds(struct shares shares, uint64_t shard);
