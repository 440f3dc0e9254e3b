/* The command line that makes a study, as it is stored and as advice gives it. */
#pragma once

#include "base/text.h"

/* `arguments` follow "perfgroup study". What concerns only this attempt is left out. */
const char *command_of_study(struct arena *arena, struct strings arguments);

/* A stored command, with these options in place of any like them. Each is --NAME or --NAME=VALUE.
 */
const char *command_with(struct arena *arena, const char *command, struct strings options);
