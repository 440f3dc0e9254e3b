/* A matrix of slowdowns as CSV, with the columns victim, aggressor and slowdown. */
#pragma once

#include "analysis/matrix.h"

#define MATRIX_MOST_BYTES ((size_t)64 << 20)

/* `path` is for messages. */
bool matrix_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                  struct matrix *matrix, struct error *err);
