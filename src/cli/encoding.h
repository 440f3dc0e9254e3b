/* Text files as editors save them. */
#pragma once

#include "base/text.h"

/*
 * UTF-8 with '\n' line ends and no byte-order mark, from that, UTF-16 or Windows-1252. The last is
 * a guess, which adds a note. NULL if it is no text.
 */
const char *encoding_decode(struct arena *arena, const char *path, const char *bytes, size_t size,
                            struct strings *notes, struct error *err);
