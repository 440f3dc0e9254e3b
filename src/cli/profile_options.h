/* What `profile` and `top` share: where samples come from, and the options that resolve them. */
#pragma once

#include <argp.h>

#include "profile/views.h"

struct viewing {
    struct arena *arena;
    struct profile_options options;
    struct view_limits limits;
    bool threshold_given;
};

/* A child parser, whose input is a struct viewing. */
extern const struct argp viewing_argp;

/* A file, "-", or "listen:[ADDRESS:]PORT". -1 on failure. */
int source_open(const char *source, struct error *err);
