/*
 * Reads JSON into an arena, in place. Stored results run to hundreds of megabytes, which jansson
 * reads too slowly; the tests hold this to what jansson makes of the same text.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum {
    SCAN_DEEPEST = 32,
    SCAN_MOST_VALUES = 10000000
};

enum value_type {
    VALUE_NULL,
    VALUE_FALSE,
    VALUE_TRUE,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_ARRAY,
    VALUE_OBJECT
};

struct value {
    enum value_type type;
    const char *key;  /* within an object */
    const char *text; /* a string's contents, or where a number starts */
    size_t count;     /* of an array's or object's members */
    const struct value *first, *next;
};

/*
 * `text` is one value and a NUL; it is overwritten, and must outlive the result. NULL if it is
 * malformed, or beyond those limits.
 */
const struct value *scan_json(struct arena *arena, char *text);

/* NULL if there is no such member, or `object` is none. */
const struct value *value_member(const struct value *object, const char *key);

/* False unless it is a whole number in range. */
bool value_unsigned(const struct value *value, uint64_t *number);
