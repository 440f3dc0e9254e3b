/* A table from strings to numbers, for groups too large to search one by one. */
#pragma once

#include "base/arena.h"

/* Ready for use when zeroed. */
struct names {
    struct name_entry *entries;
    size_t count, capacity;
};

/* The number kept for `name`; 0 at first. The pointer holds until the next new name. */
size_t *names_entry(struct arena *arena, struct names *names, const char *name);
