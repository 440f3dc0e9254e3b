/* SplitMix64: the same numbers from a seed on every machine and in every release. */
#pragma once

#include <stdint.h>
#include <sys/random.h>

#include "base/clock.h"

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);

    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* `limit` is above 0, and far below 2^64. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    return random_next(state) % limit;
}

static inline uint64_t random_seed(void)
{
    uint64_t seed = (uint64_t)clock_now();

    (void)!getrandom(&seed, sizeof seed, GRND_NONBLOCK);
    return seed;
}
