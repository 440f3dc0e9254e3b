/* What the subcommands that read stored results share: the paths, and where their output goes. */
#pragma once

#include <stddef.h>

#include "analysis/results.h"
#include "cli/arguments.h"

/* It is the first member of such a subcommand's request. */
struct stored_request {
    struct arena *arena;
    struct strings paths;
    const char *output;
    struct excerpt excerpt;
    enum format format;
    bool format_given;
};

/* clang-format off */
#define OUTPUT_OPTIONS(offered)                                                             \
    {"output", 'o', "FILE", OPTION_PATH, offsetof(struct stored_request, output),           \
     .doc = "Write to FILE, in the format that its suffix suggests"},                       \
    {"format", 0, "FORMAT", OPTION_FORMAT, offsetof(struct stored_request, format),         \
     "Write", .formats = (offered)}
/* clang-format on */

/*
 * Fills the request. It settles the format among the syntax's, and fails if the output would
 * destroy what is read.
 */
bool stored_request_read(const struct command *command, const struct syntax *syntax,
                         struct stored_request *request, struct error *err);

/* Fails unless it holds runs of one study. */
bool study_load(struct results *results, const char *path, struct error *err);
