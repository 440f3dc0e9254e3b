/* One stream of Zstandard, through libzstd, which is loaded at first use. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Ready for use when zeroed. */
struct zstd {
    void *stream;
};

struct zstd_step {
    const char *in;
    size_t in_size; /* that is left */
    char *out;
    size_t room, made;
};

/* Unpacks until the input or the room is used up. Bad data fails with STATUS_BAD_DATA. */
bool zstd_unpack(struct zstd *zstd, struct zstd_step *step, struct error *err);
void zstd_close(struct zstd *zstd);
