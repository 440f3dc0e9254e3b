/* Stores a design in plan.json, with a copy of the experiment file, and reads it again. */
#pragma once

#include "study/stored_design.h"

/* What the analysis needs of a design. */
struct study_outline design_outline(const struct design *design);

/* `folder` may be NULL. */
bool stored_design_exists(const char *folder);
bool stored_design_read(struct arena *arena, const char *folder, struct stored_design *stored,
                        struct error *err);

/* The command that makes the study, for people. */
const char *stored_design_command(struct arena *arena, const struct stored_design *stored);

/* These store it in its folder. It is not `first` if another shard has just stored one. */
bool design_store_first(const struct design *design, bool *first, struct error *err);
bool design_store(const struct design *design, struct error *err);

void design_unstore(const struct design *design);

/* Whether a file of this name belongs to a stored design. */
bool is_file_of_design(const char *name);
