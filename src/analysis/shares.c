#include "analysis/shares.h"

/* How many runs stand in the line before those of the shard. */
static uint64_t runs_before(struct shares shares, uint64_t shard)
{
    return shares.rounds * shares.mixes * (shard - 1) / shares.shards;
}

uint64_t shares_owner(struct shares shares, struct turn turn)
{
    const uint64_t all = shares.rounds * shares.mixes;
    const uint64_t up_to_it = turn.round * shares.mixes + turn.mix + 1;

    return (up_to_it * shares.shards + all - 1) / all;
}

uint64_t shares_size(struct shares shares, uint64_t shard)
{
    return runs_before(shares, shard + 1) - runs_before(shares, shard);
}

struct round_range shares_rounds(struct shares shares, uint64_t shard)
{
    return (struct round_range){runs_before(shares, shard) / shares.mixes,
                                (runs_before(shares, shard + 1) + shares.mixes - 1) / shares.mixes};
}
