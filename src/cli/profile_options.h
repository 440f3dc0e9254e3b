/* What `profile` and `top` share: where samples come from, and the options that resolve them. */
#pragma once

#include <stddef.h>

#include "cli/arguments.h"
#include "profile/views.h"

struct viewing {
    struct arena *arena;
    struct profile_options options;
    struct view_limits limits;
    bool threshold_given;
};

/* For a structure whose first member is a struct viewing. */
extern const struct option_def viewing_options[];

struct viewing viewing_defaults(struct arena *arena);

/* A file, "-", or "listen:[ADDRESS:]PORT". -1 on failure. */
int source_open(const char *source, struct error *err);
