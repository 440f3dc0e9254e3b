/* A study's results folder: its plan, and a file of runs for each shard. */
#pragma once

#include "analysis/results.h"
#include "study/design.h"
#include "study/journal.h"

/*
 * Checks all that folder_claim does, and writes nothing. If the folder holds this study, or one
 * that this extends, the design takes over its history and its mixes, and `runs` gets its runs.
 */
bool folder_check(struct arena *arena, struct design *design, struct results *runs,
                  struct error *err);

/*
 * Makes the folder and stores the plan; or joins the study that is there, and stores what is new.
 * Then it opens the shard's `journal`, unless that is NULL.
 */
bool folder_claim(struct arena *arena, struct design *design, struct journal *journal,
                  struct error *err);

/* Undoes a claim after which nothing has run, so that the same command can be tried again. */
void folder_release(const struct design *design, bool keep_empty);

/* What Slurm's tasks run. It is named after the plan, so that another study's tasks differ. */
const char *folder_script(struct arena *arena, const char *folder, const struct design *design);
bool folder_store_script(const char *path, const char *text, struct error *err);

/* Whether writing to `path` would destroy, or pass for, one of the files of `folder`. */
bool folder_owns(const char *folder, const char *path);
