/* Keeps a study's secrets out of what it stores. */
#pragma once

#include "record/record.h"
#include "study/design.h"

/* Those in its workloads' commands, hooks and variables, the inherited ones too. */
struct strings masking_find_secrets(struct arena *arena, const struct design *design);

/* Fails if a secret or a variable is still masked, as it is in the study that `folder` holds. */
bool masking_check_given(const struct design *design, const char *folder, struct error *err);

/* A copy of a study's record. */
struct record masking_apply(struct arena *arena, struct record record, struct strings secrets);
