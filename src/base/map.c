#include "base/map.h"

struct map_entry {
    const void *key; /* NULL if the entry is free */
    uint32_t key_size, hash;
    union {
        size_t number;
        void *pointer;
    };
};

/* It takes eight bytes at a step, since a profile looks up every frame of every sample. */
static uint32_t hash_of(struct map_key key)
{
    uint64_t hash = key.size;

    for (size_t at = 0; at < key.size; at += sizeof hash) {
        uint64_t word = 0;

        if (key.size - at >= sizeof word)
            memcpy(&word, (const char *)key.bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)key.bytes + at, key.size - at);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

/* The entry that has the key, or else the free one where it belongs. */
static struct map_entry *place_of(const struct map *map, struct map_key key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];

        if (!entry->key || (entry->hash == hash && entry->key_size == key.size &&
                            memcmp(entry->key, key.bytes, key.size) == 0))
            return entry;
    }
}

static void enlarge(struct arena *arena, struct map *map)
{
    const struct map old = *map;

    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = NEW_ARRAY(arena, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry entry = old.entries[i];

        if (entry.key)
            *place_of(map, (struct map_key){entry.key, entry.key_size}, entry.hash) = entry;
    }
}

static struct map_entry *find(const struct map *map, struct map_key key)
{
    if (!map->capacity)
        return NULL;

    struct map_entry *entry = place_of(map, key, hash_of(key));
    return entry->key ? entry : NULL;
}

static struct map_entry *find_or_add(struct arena *arena, struct map *map, struct map_key key)
{
    struct map_entry *entry = find(map, key);

    if (entry)
        return entry;
    if (2 * map->count >= map->capacity)
        enlarge(arena, map);

    const uint32_t hash = hash_of(key);
    entry = place_of(map, key, hash);
    *entry = (struct map_entry){arena_copy(arena, key.bytes, key.size, 1), (uint32_t)key.size, hash,
                                .number = 0};
    map->count++;
    return entry;
}

size_t *map_number(struct arena *arena, struct map *map, struct map_key key)
{
    return &find_or_add(arena, map, key)->number;
}

void **map_pointer(struct arena *arena, struct map *map, struct map_key key)
{
    return &find_or_add(arena, map, key)->pointer;
}

size_t map_find_number(const struct map *map, struct map_key key)
{
    const struct map_entry *entry = find(map, key);

    return entry ? entry->number : 0;
}

void *map_find_pointer(const struct map *map, struct map_key key)
{
    const struct map_entry *entry = find(map, key);

    return entry ? entry->pointer : NULL;
}

bool map_add(struct arena *arena, struct map *map, struct map_key key)
{
    const size_t count = map->count;

    find_or_add(arena, map, key);
    return map->count > count;
}

bool map_has(const struct map *map, struct map_key key)
{
    return find(map, key) != NULL;
}
