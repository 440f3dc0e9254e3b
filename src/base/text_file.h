/* Files that people write. Their bytes are taken as they are, in whichever encoding. */
#pragma once

#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Fails if the start of the file shows it to be UTF-16, which no shell could run. */
bool text_file_check_start(const char *path, const char *bytes, size_t size, struct error *err);

/* Its text without a byte-order mark, and with lines that end in '\n'. NULL if it is no text. */
const char *text_file_contents(struct arena *arena, const char *path, const char *bytes,
                               size_t size, struct error *err);
