/* A table from strings to numbers or things, for groups too large to search one by one. */
#pragma once

#include "base/arena.h"

/* Ready for use when zeroed. */
struct names {
    struct name_entry *entries;
    size_t count, capacity;
};

/* The number kept for `name`; 0 at first. The pointer holds until the next new name. */
size_t *names_entry(struct arena *arena, struct names *names, const char *name);

/* The same for a thing, which is NULL at first. */
void **names_thing(struct arena *arena, struct names *names, const char *name);

/* The number, without adding the name. */
size_t names_find(const struct names *names, const char *name);
