#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct arena_chunk {
    struct arena_chunk *next;
    size_t size, used;
    bool mapped;
    alignas(max_align_t) unsigned char bytes[];
};

/* Under AddressSanitizer each allocation is a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum {
    FIRST_CHUNK_BYTES = 0,
    LARGEST_CHUNK_BYTES = 0
};
#else
enum {
    FIRST_CHUNK_BYTES = 512,
    LARGEST_CHUNK_BYTES = 64 * 1024
};
#endif

enum {
    MAPPED_CHUNK_BYTES = 64 * 1024
};

static void (*exhausted)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhausted = handler;
}

void *memory_checked(void *memory)
{
    if (memory)
        return memory;
    if (exhausted)
        exhausted();
    abort();
}

static void *map_unforked(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_DONTFORK);
    return memory;
}

static void add_chunk(struct arena *arena, size_t least)
{
    size_t size = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK_BYTES;

    if (size > LARGEST_CHUNK_BYTES)
        size = LARGEST_CHUNK_BYTES;
    if (size < least)
        size = least;

    const bool mapped = arena->unforked && size >= MAPPED_CHUNK_BYTES;
    const size_t bytes = sizeof(struct arena_chunk) + size;
    struct arena_chunk *chunk = memory_checked(mapped ? map_unforked(bytes) : malloc(bytes));

    *chunk = (struct arena_chunk){.next = arena->chunks, .size = size, .mapped = mapped};
    arena->chunks = chunk;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 4)
        return memory_checked(NULL);
    if (!arena->chunks || arena->chunks->used + bytes > arena->chunks->size)
        add_chunk(arena, bytes);

    struct arena_chunk *chunk = arena->chunks;
    void *memory = chunk->bytes + chunk->used;
    chunk->used += (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return memset(memory, 0, bytes);
}

static void *enlarged(struct arena *arena, const void *items, size_t count, size_t room,
                      size_t size)
{
    void *copy = arena_alloc(arena, room, size);

    return count ? memcpy(copy, items, count * size) : copy;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    return enlarged(arena, items, count, count, size);
}

void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
{
    /* The capacity is implied: the next power of two. */
    if (count & (count - 1))
        return (void *)items;
    return enlarged(arena, items, count, count ? 2 * count : 1, size);
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;

        arena->chunks = chunk->next;
        if (chunk->mapped)
            munmap(chunk, sizeof *chunk + chunk->size);
        else
            free(chunk);
    }
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    return enlarged(arena, text, length, length + 1, 1);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_concat(struct arena *arena, const char *first, const char *second)
{
    char *text = NEW_ARRAY(arena, char, strlen(first) + strlen(second) + 1);

    stpcpy(stpcpy(text, first), second);
    return text;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char *text = NULL;

    if (vasprintf(&text, format, args) < 0)
        return memory_checked(NULL);

    char *kept = arena_strdup(arena, text);
    free(text);
    return kept;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}
