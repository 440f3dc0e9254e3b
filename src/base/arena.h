/*
 * Memory. Data that lives and dies together (a plan, a record) comes from one arena.
 * No allocation here returns NULL: exhaustion goes to the one handler.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/attributes.h"
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* For qsort: -1, 0 or 1. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Ready for use when zeroed. */
struct arena {
    struct arena_chunk *chunks;
    /* A forked child must not touch it: once it is large, fork leaves it out, and stays fast. */
    bool unforked;
};

/* An arena that is freed at the end of the scope. */
#define SCOPED_ARENA(name) __attribute__((cleanup(arena_free))) struct arena name = {0}

/* `handler` must not return. */
void memory_on_exhaustion(void (*handler)(void));

/* Passes on the result of another allocator, or calls the handler if that is NULL. */
void *memory_checked(void *memory) __attribute__((returns_nonnull));

/* Zeroed memory for `count` items. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
void arena_free(struct arena *arena);

char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_strndup(struct arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *arena_concat(struct arena *arena, const char *first, const char *second)
    __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0)
    __attribute__((returns_nonnull));

/* Room for one more item in an array that was grown only by this function. */
void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define NEW(arena, type) NEW_ARRAY(arena, type, 1)

/* Appends a value to an array that starts empty and grows only by APPEND. It may move. */
#define APPEND(arena, items, count, ...)                                         \
    do {                                                                         \
        const __typeof__(*(items)) appended = __VA_ARGS__;                       \
        (items) = arena_grow(arena, items, count, sizeof(__typeof__(appended))); \
        (items)[(count)++] = appended;                                           \
    } while (0)
