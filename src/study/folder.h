/* A study's results folder: its plan, and a file of runs for each shard. */
#pragma once

#include "analysis/results.h"
#include "record/stored.h"
#include "study/design.h"

/*
 * Makes the folder and stores the plan; or, if it has one, makes sure that it is this study's, and
 * takes over its seed. `command` is kept for whoever comes to resume.
 */
bool folder_claim(struct arena *arena, struct design *design, bool seed_given, const char *command,
                  struct error *err);

/* Undoes a claim after which nothing has run, so that the same command can be tried again. */
void folder_release(const struct design *design, bool keep_empty);

/* How many shards its plan has; 0 if that cannot be read. */
uint64_t folder_shards(const char *folder);

/* The method that a study in this folder goes by. `folder` may be NULL, or have no plan yet. */
enum method folder_method(const char *folder);

/* Fails, naming the file, if the plan's inputs are not those that the stored runs read. */
bool folder_check_inputs(const struct design *design, const struct results *stored,
                         struct error *err);

/* What Slurm's tasks run. It is named after the plan, so that another study's tasks differ. */
const char *folder_script(struct arena *arena, const char *folder, const struct design *design);
bool folder_store_script(const char *path, const char *text, struct error *err);

/* A reader that adds each record of a study, and passes over others. */
struct stored_reader results_reader(struct results *results);

/* The runs of all shards. */
bool folder_read(const char *folder, struct results *results, struct error *err);

/* Whether writing to `path` would destroy, or pass for, one of the files of `folder`. */
bool folder_owns(const char *folder, const char *path);

/* The file that one shard appends to. */
struct journal {
    const char *path;
    int fd;
};

const char *journal_path(struct arena *arena, const struct study_options *options);

/* Locks it against a second writer, and cuts off a torn last line. */
bool journal_open(struct arena *arena, const struct study_options *options, struct journal *journal,
                  struct error *err);
bool journal_append(const struct journal *journal, const char *line, size_t size,
                    struct error *err);

/* Waits until what was appended would survive a power cut. */
bool journal_sync(const struct journal *journal, struct error *err);

/* That of the study in the folder, which may be NULL; or else `otherwise`. */
uint64_t folder_seed(const char *folder, uint64_t otherwise);
