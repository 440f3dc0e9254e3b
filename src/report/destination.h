/* A whole document, written at once to a file or to standard output. */
#pragma once

#include "base/buffer.h"
#include "report/page.h"

/* `path` is NULL or "-" for standard output. */
struct page destination_page(const struct buffer *buffer, const char *path);

/* A file is not touched until the document is complete. */
bool destination_write(struct buffer *buffer, const char *path, struct error *err);

bool destination_is_stdout(const char *path);
