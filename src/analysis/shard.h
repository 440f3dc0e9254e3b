/*
 * A study's cells are its (round, mix) pairs, numbered round by round. Each shard takes one stretch
 * of them, which needs the fewest baselines.
 */
#pragma once

#include <inttypes.h>

#include "record/record.h"

/* A cell's name in a table. */
static inline const char *cell_key(struct arena *arena, uint64_t round, uint64_t mix)
{
    return arena_printf(arena, "%" PRIu64 " %" PRIu64, round, mix);
}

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
