/* The command line that makes a study, as it is stored and as advice gives it. */
#pragma once

#include "base/text.h"

/* `arguments` follow "perfgroup study". What concerns only this attempt is left out, and secrets
 * are masked. */
const char *command_of_study(struct arena *arena, struct strings arguments);

/* A stored command, with the secrets masked that an earlier release left in it. `found` gains them.
 */
const char *command_masked(struct arena *arena, const char *command, struct strings *found);

/* The same with the values of all variables masked, for a page that others will read. */
const char *command_for_page(struct arena *arena, const char *command);

/* A stored command, with these options in place of any like them. Each is --NAME or --NAME=VALUE.
 */
const char *command_with(struct arena *arena, const char *command, struct strings options);
