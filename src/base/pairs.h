/* A table from two numbers to a thing. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Ready for use when zeroed. */
struct pairs {
    struct pair_entry *entries;
    size_t count, capacity;
};

/* The thing kept for the pair; NULL at first. The pointer holds until the next new pair. */
void **pairs_thing(struct arena *arena, struct pairs *pairs, uint64_t a, uint64_t b);

/* The thing, without adding the pair. */
void *pairs_find(const struct pairs *pairs, uint64_t a, uint64_t b);
