/* What the subcommands that read stored results share: the paths, and where their output goes. */
#pragma once

#include <argp.h>

#include "analysis/results.h"
#include "output/format.h"

/* Set the first two. */
struct stored_request {
    struct arena *arena;
    unsigned offered; /* formats */
    struct strings paths;
    const char *output;
    enum format format;
};

enum {
    KEY_FORMAT = 256,
    KEY_FIRST_OWN
};

#define OUTPUT_OPTIONS(formats)                                                      \
    {"output", 'o', "FILE", 0, "Write it here, and not to standard output", 0},      \
    {                                                                                \
        "format", KEY_FORMAT, "FORMAT", 0, formats " (default: by FILE's suffix)", 0 \
    }

/* Takes those options, and the paths. */
error_t stored_option(int key, const char *value, const struct argp_state *state,
                      struct stored_request *request);

/* Exits unless `ok`. For the value of the option `name`. */
error_t option_checked(bool ok, const struct argp_state *state, const char *name,
                       const struct error *err);

/* Settles the format, and fails if the output would destroy what is read. */
bool stored_request_check(struct stored_request *request, const char *figure, struct error *err);

/* Fails unless it holds runs of one study. */
bool study_load(struct results *results, const char *path, struct error *err);
