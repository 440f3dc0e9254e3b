/* A hash table. A key is a text or a few numbers, and a map holds either numbers or pointers. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/arena.h"

/* A map is empty when it is zeroed. */
struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* The map copies the bytes of each key that it keeps. */
struct map_key {
    const void *bytes;
    size_t size;
};

#define NUMBER_KEY(...) \
    ((struct map_key){(const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})})

static inline struct map_key text_key(const char *text)
{
    return (struct map_key){text, strlen(text)};
}

/*
 * These give the place of a key's value. They add a key that is new, with the value 0 or NULL. The
 * place may move when the next key is added.
 */
size_t *map_number(struct arena *arena, struct map *map, struct map_key key);
void **map_pointer(struct arena *arena, struct map *map, struct map_key key);

/* These give the value, and 0 or NULL for a key that the map lacks. */
size_t map_find_number(const struct map *map, struct map_key key);
void *map_find_pointer(const struct map *map, struct map_key key);

/* These use a map as a set. The first is true if the key is new. */
bool map_add(struct arena *arena, struct map *map, struct map_key key);
bool map_has(const struct map *map, struct map_key key);
