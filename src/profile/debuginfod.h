/* elfutils' client for the servers in DEBUGINFOD_URLS, which have files by their build IDs. */
#pragma once

#include "base/error.h"
#include "machine/image.h"

enum debuginfod_file {
    DEBUGINFOD_PROGRAM,
    DEBUGINFOD_SYMBOLS
};

/* libdw asks the servers too, by itself, unless this forbids it. */
bool debuginfod_allow(bool allowed, struct error *err);

/* Its path in the client's cache. Or NULL, with errno: ENOENT if no server has it. */
const char *debuginfod_fetch(struct arena *arena, enum debuginfod_file file,
                             const struct build_id *id);
