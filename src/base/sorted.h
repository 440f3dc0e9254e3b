/* Binary search in an array that is sorted by a number. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How many of `count` items have a key of at most `limit`. Keys are `stride` bytes apart. */
static inline size_t sorted_count_up_to(const void *items, size_t count, size_t stride,
                                        size_t key_at, uint64_t limit)
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (*(const uint64_t *)(const void *)((const char *)items + middle * stride + key_at) <=
            limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The same for structures, whose field `key` is a uint64_t. */
#define COUNT_UP_TO(items, count, key, limit) \
    sorted_count_up_to(items, count, sizeof *(items), offsetof(__typeof__(*(items)), key), limit)
