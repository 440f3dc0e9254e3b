/*
 * A study's cells are its (round, mix) pairs, numbered round by round. Each shard takes one stretch
 * of them, which needs the fewest baselines.
 */
#pragma once

#include "record/record.h"

struct cells {
    uint64_t first, end;
};

static inline struct cells shard_cells(struct shard shard, uint64_t cells)
{
    return (struct cells){cells * (shard.index - 1) / shard.count,
                          cells * shard.index / shard.count};
}

static inline uint64_t shard_of_cell(uint64_t cell, uint64_t cells, uint64_t shards)
{
    return ((cell + 1) * shards + cells - 1) / cells;
}
