/* --extend and --redo: a new plan for a stored study, whose runs must stay comparable with its own.
 */
#pragma once

#include "study/plan_file.h"

/* Adds what --redo names to the design's history, which is that of the stored plan. */
void growth_note_redo(struct arena *arena, struct design *design, const struct plan_file *plan);

/* Checks the design against the stored plan. If they differ, the design is its next revision. */
bool growth_revise(struct arena *arena, struct design *design, const struct plan_file *plan,
                   const struct results *stored, struct error *err);
