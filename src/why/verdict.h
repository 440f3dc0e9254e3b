/* The one sentence that an explanation ends in, and the next step. */
#pragma once

#include "waits/victim.h"
#include "why/explanation.h"

void verdicts_add(struct arena *arena, struct victims victims, struct why *why);
