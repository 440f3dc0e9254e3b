/* Lays the options that were typed over those that a study's folder has kept. */
#pragma once

#include "config/request.h"

/*
 * A typed option replaces a stored one of its topic, and one that it contradicts. Gives the
 * second kind, which the user may not expect to lose.
 */
struct option_uses invocation_overlay(struct arena *arena, struct invocation *stored,
                                      struct option_uses typed);
