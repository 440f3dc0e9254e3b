/* Each process's name and mappings, as the records have them at the moment. */
#pragma once

#include "profile/object.h"
#include "record/perfdata_in.h"

struct mapping {
    uint64_t start, end, offset;
    struct object *object;
};

struct space {
    const struct mapping *mappings; /* ascending; shared with its children until either changes */
    size_t count;
};

/* Set `objects`. */
struct spaces {
    struct objects *objects;
    struct map processes;
    struct object *kernel;
    uint64_t kernel_text;
};

/* Takes in a mapping, a name or a fork. */
void spaces_follow(struct spaces *spaces, const struct perf_record *record);

struct space *spaces_of(struct spaces *spaces, uint32_t pid);

/* `space` is NULL for the kernel. */
struct site *spaces_site(struct spaces *spaces, const struct space *space, uint64_t address);
