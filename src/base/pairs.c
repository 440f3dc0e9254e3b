#include "base/pairs.h"

struct pair_entry {
    uint64_t a, b;
    void *thing;
};

static struct pair_entry *place(const struct pairs *pairs, uint64_t a, uint64_t b)
{
    const uint64_t mixed = (a * UINT64_C(0x9e3779b97f4a7c15) ^ b) * UINT64_C(0xbf58476d1ce4e5b9);

    for (size_t i = (size_t)(mixed >> 32);; i++) {
        struct pair_entry *entry = &pairs->entries[i & (pairs->capacity - 1)];

        if (!entry->thing || (entry->a == a && entry->b == b))
            return entry;
    }
}

void **pairs_thing(struct arena *arena, struct pairs *pairs, uint64_t a, uint64_t b)
{
    if (2 * pairs->count >= pairs->capacity) {
        const struct pairs old = *pairs;

        pairs->capacity = old.capacity ? 2 * old.capacity : 16;
        pairs->entries = NEW_ARRAY(arena, struct pair_entry, pairs->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].thing)
                *place(pairs, old.entries[i].a, old.entries[i].b) = old.entries[i];
    }

    struct pair_entry *entry = place(pairs, a, b);
    if (!entry->thing) {
        *entry = (struct pair_entry){a, b, NULL};
        pairs->count++;
    }
    return &entry->thing;
}

void *pairs_find(const struct pairs *pairs, uint64_t a, uint64_t b)
{
    return pairs->capacity ? place(pairs, a, b)->thing : NULL;
}
