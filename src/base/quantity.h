/* The one parser for each kind of number that users write. All fail with STATUS_USAGE. */
#pragma once

#include <stdint.h>

#include "base/error.h"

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
