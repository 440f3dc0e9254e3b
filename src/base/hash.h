/* FNV-1a: for tables, and to notice change. It is no defence against forgery. */
#pragma once

#include <inttypes.h>
#include <string.h>

#include "base/arena.h"

#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static inline const char *hash_format(struct arena *arena, uint64_t hash)
{
    return arena_printf(arena, "%016" PRIx64, hash);
}
