/* Functions, their names, and finding one by an address. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct function {
    const char *name;
    const struct object *object;
    uint64_t start, end; /* link-time addresses; 0 if it is inlined, or stands for the unnamed */
    const char *file;    /* of the first place in it that was looked up */
    bool demangled;
};

struct functions {
    struct function *at;
    size_t count;
};

/* Puts them in order of address, and keeps one for each. */
void functions_sort(struct functions *functions);

/* In a sorted list. NULL if none covers the address. */
struct function *functions_find(struct functions functions, uint64_t address);

/* Gives it the name that its source has. */
void function_demangle(struct arena *arena, struct function *function);

/* The caller frees it. NULL unless it is a name of C++ or Rust. */
char *symbol_demangled(const char *name);
