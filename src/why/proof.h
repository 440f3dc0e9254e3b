/* From the blocks of a trial with paused processes to each victim's slowdown, and its doubts. */
#pragma once

#include "why/explanation.h"
#include "why/pause_trial.h"

void proof_add(struct arena *arena, const struct pause_trial *trial, struct why *why);
