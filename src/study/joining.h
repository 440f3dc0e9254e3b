/* Whether a design may go on with a stored study, whose runs must stay comparable with its own. */
#pragma once

#include "analysis/results.h"
#include "study/stored_design.h"

/*
 * Checks the design against the stored one and its `runs`, and takes over its mixes, its id and its
 * history. With --extend or --redo it may differ, and is then the next revision.
 */
bool design_join(struct arena *arena, struct design *design, const struct stored_design *stored,
                 struct results *runs, struct error *err);

/*
 * For --like. The design takes over the stored mixes if it `keeps_mixes`. If nothing differs then,
 * it takes the id and the history too, so that the two are repetitions of one study.
 */
bool design_repeat(struct arena *arena, struct design *design, const struct stored_design *stored,
                   const struct results *runs, bool keeps_mixes, struct error *err);
