/* What a workload has printed, as plain text. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* JSON and the reports of tools are looked for in this much, from the end. */
#define OUTPUT_TAIL_BYTES ((size_t)16 * 1024 * 1024)

/* Some bytes of a file. */
struct extent {
    int fd;
    int64_t start, end;
};

struct passage {
    char *text;   /* NULL if it could not be read */
    bool is_rest; /* it begins within a line, which was longer than all of it */
};

/*
 * Takes up to `most` bytes off the end of `extent`, from the start of a line if there is one. The
 * text has no colour codes or byte-order marks, and a newline for each kind of line end. A byte
 * that is no part of a UTF-8 character becomes SUBSTITUTE.
 */
struct passage output_take_end(struct arena *arena, struct extent *extent, size_t most);

#define SUBSTITUTE '\x1a'

/* For a message: the first line of the text, in quotes, and shortened if it is long. */
const char *output_quote(struct arena *arena, const char *text);

#define OUTPUT_LOST "some output could not be kept. Make room in TMPDIR"
