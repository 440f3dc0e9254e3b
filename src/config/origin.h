/* What a study's folder keeps of the command line and the experiment file. */
#pragma once

#include "config/request.h"

/* `secrets` are those that the study's workloads have. */
struct origin origin_of_study(struct arena *arena, const struct invocation *invocation,
                              struct strings secrets);

/* Lays the options that were typed over those that a folder has kept, which they then replace. */
void invocation_overlay(struct arena *arena, struct invocation *stored, struct option_uses typed);
