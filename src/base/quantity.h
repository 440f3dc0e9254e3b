/* The one parser for each kind of value that users write. All fail with STATUS_USAGE. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

/* 500ms, 1.5s, 2m, 1h; a bare number is seconds. */
bool parse_duration(const char *text, int64_t *ns, struct error *err);

/* 5000000000, 5e9, 5G: powers of 1000. */
bool parse_count(const char *text, uint64_t *count, struct error *err);

/* 256K, 8MiB: powers of 1024. */
bool parse_size(const char *text, uint64_t *bytes, struct error *err);

/* 2%, or 2: gives 0.02. */
bool parse_percent(const char *text, double *share, struct error *err);

/* The whole of `text` as an unsigned number in `base`; 0 is C notation. */
bool parse_unsigned(const char *text, int base, uint64_t *value);

/* One of these words, in any letter case. It gives the position. */
bool parse_choice(const char *text, struct strings known, size_t *position, struct error *err);
