/* --resume, --extend, --redo and --like without workloads: the study is as its folder has it. */
#pragma once

#include "cli/arguments.h"

/*
 * Gives the whole invocation: the typed one with its experiment file, or else the stored one with
 * the typed options over it. For that it may change the working directory to the study's own, and
 * make the paths in `typed` absolute.
 */
bool recall_study(const struct command *command, const struct syntax *syntax,
                  struct invocation *typed, struct invocation *whole, struct error *err);
