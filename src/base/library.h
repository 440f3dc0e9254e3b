/*
 * Libraries that are loaded at first use. Linked in, libpfm4 and hwloc would double the cost of a
 * short run that needs neither.
 *
 * A module lists its functions in a macro, FUNCTIONS(X), and expands that twice: with
 * LIBRARY_POINTER for the members of a structure named `lib`, and with LIBRARY_SYMBOL for the table
 * that fills them. The types come from the library's own header.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct library_symbol {
    const char *name;
    void *pointer; /* to the function pointer to set */
};

#define LIBRARY_POINTER(name) __typeof__(name) *(name);
#define LIBRARY_SYMBOL(name) {#name, &lib.name},

bool library_load(const char *soname, const char *package, const struct library_symbol *symbols,
                  size_t count, struct error *err);

/* For one that configure was told to leave out. Always false. */
bool library_left_out(const char *name, const char *purpose, struct error *err);
