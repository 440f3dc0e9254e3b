/*
 * The folders that PERFGROUP_TMP names. Those of one run lie in a common parent, which perfgroup
 * keeps locked. So a parent that is not locked was left by a perfgroup that was killed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct scratch_space {
    char *parent; /* NULL until the first folder is made */
    int lock;
    uint64_t folder_count;
};

#define NO_SCRATCH_SPACE ((struct scratch_space){.lock = -1})

/* Makes an empty folder, and gives its absolute path. NULL on failure, with errno. */
const char *scratch_make(struct arena *arena, struct scratch_space *space);

/* Removes a folder with all that it holds, unless something is mounted there. */
bool scratch_remove(const char *folder);

void scratch_space_close(struct scratch_space *space);

/* Removes what killed runs of this user have left on this host. */
void scratch_remove_abandoned(void);
