/* What a study's folder keeps of the command line and the experiment file. */
#pragma once

#include "config/request.h"

struct origin origin_of_study(struct arena *arena, const struct invocation *invocation);

/* The use as the folder keeps it. `found` gains the masked secrets, unless it is NULL. */
const char *origin_word(struct arena *arena, const struct option_use *use, struct strings *found);
