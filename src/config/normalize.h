/*
 * Stands between an experiment file and libconfig, which wraps large integers, drops the rest of a
 * file after an open comment or string, joins strings that lack a comma, and exits at a bad
 * @include, all in silence. This refuses each of those by line, and mends what is harmless.
 */
#pragma once

#include "base/warning.h"

enum {
    TIDY_DEEPEST = 16,
    TIDY_MOST_KEYS = 1000
};

/*
 * The same settings on the same lines, with no comments or trailing commas, and with every number
 * and truth value as a string of the very text that was typed. What is only doubtful goes to
 * `notes`. NULL on failure.
 */
const char *normalize(struct arena *arena, const char *path, const char *text,
                      struct warnings *notes, struct error *err);
