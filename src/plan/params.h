/* Named values, such as those that one point of a sweep gives to its {parameters}. */
#pragma once

#include "base/text.h"

#define PARAMETER_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

struct params {
    struct strings names, values;
};

void params_add(struct arena *arena, struct params *params, const char *name, const char *value);

/* The value of that name, or NULL. */
const char *params_find(struct params params, const char *name);

/* Replaces {name} for the names in `params`, and {{name}} by {name}. NULL stays NULL. */
const char *params_fill(struct arena *arena, struct params params, const char *text);

/* A copy in which `name` has this value. The names stay sorted if they were. */
struct params params_with(struct arena *arena, struct params params, const char *name,
                          const char *value);

/* A copy that lacks this name. */
struct params params_without(struct arena *arena, struct params params, const char *name);

/*
 * A copy without secrets. The values of one that is named like a secret stay apart from each other.
 */
struct params params_masked(struct arena *arena, struct params params);

/* "size=8M mode=write". */
const char *params_format(struct arena *arena, struct params params);
