/* The JSON documents among other text. Each starts a line, or follows another. */
#pragma once

#include <jansson.h>

#include "base/text.h"

struct documents {
    const char *rest, *end;
    json_t *json;       /* the present one; NULL if that is broken */
    const char *source; /* where it begins */
};

/*
 * Each number in them is a string with the digits that were printed, which give its resolution.
 * That goes for NaN and Infinity too, which JSON lacks and benchmarks write.
 */
struct documents documents_in(struct arena *arena, const char *text);

/* Frees the present one. False after the last. */
bool documents_next(struct documents *documents);

/* Of the present one, which is broken. */
const char *documents_complaint(struct arena *arena, const struct documents *documents);

struct json_values {
    const json_t **at;
    size_t count;
};

/* All that a path like jobs.*.read.iops leads to. A key may have dots in it. */
struct json_values json_follow(struct arena *arena, const json_t *json, const char *path);
