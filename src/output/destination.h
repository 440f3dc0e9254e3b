/* A whole document, written at once to a file or to standard output. */
#pragma once

#include "base/buffer.h"
#include "output/terminal.h"

/* `path` is NULL or "-" for standard output. */
struct page destination_page(const struct buffer *buffer, const char *path);

/* A file is not touched until the document is complete. */
bool destination_write(struct buffer *buffer, const char *path, struct error *err);

/*
 * For a dry run: to standard output, and to the file too, unless that holds anything but an earlier
 * plan. It may be the results of the real run.
 */
bool destination_write_plan(struct buffer *buffer, const char *path, struct error *err);

bool destination_is_stdout(const char *path);

/* On standard error, a line each: for when no run is under way. */
void destination_warn(struct warnings warnings);

/* Warns if `path` ends like a format other than the one with the suffix `written`, or than text. */
void destination_check_suffix(const char *path, const char *written);
