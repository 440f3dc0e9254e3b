/* Text files as editors save them. */
#pragma once

#include "base/warning.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * UTF-8 with '\n' line ends and no byte-order mark, from that, UTF-16 or Windows-1252. The last is
 * a guess about each byte that is not UTF-8, which adds a note. NULL if it is no text.
 */
const char *encoding_decode(struct arena *arena, const char *path, const char *bytes, size_t size,
                            struct warnings *notes, struct error *err);

/* Whether it begins as UTF-16. */
bool encoding_is_wide(const char *bytes, size_t size);
