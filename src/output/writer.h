/*
 * Where a report goes. A regular file is written at once. Anything else may have a slow reader, and
 * is written by a thread, so that output_write never waits. A non-blocking write would not do: a
 * reader that splices, as pv does, holds the pipe's lock for as long as its own reader stalls.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct output;

/* Appends to `path`, which exists; or, if that is NULL, writes to `fd`. NULL on failure. */
struct output *output_open(const char *path, int fd, struct error *err);

/* A failure is kept for output_close, and raises SIGPIPE as a prompt to ask output_is_broken. */
void output_write(struct output *output, const char *bytes, size_t size);

bool output_is_terminal(const struct output *output);
bool output_is_congested(const struct output *output);
bool output_is_broken(const struct output *output);

/* Waits until all is written, or until `impatient` says so. False if anything was lost. */
bool output_close(struct output *output, bool (*impatient)(void), struct error *err);
