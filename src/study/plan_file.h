/* plan.json, which says what study a results folder holds. */
#pragma once

#include "study/design.h"

struct plan_file {
    enum method method;
    const char *id, *hash; /* with its programs, and without */
    const char *command;
    struct strings programs;
    struct params workloads; /* the fingerprint of each, by its key. The first release had none */
    uint64_t seed, rounds, mixes, shards;
    struct study_history history;
    bool predict;
    bool has_environment; /* releases before 0.3 stored none */
    struct params environment;
    struct strings secrets; /* that an earlier release left in its command */
};

const char *plan_file_path(struct arena *arena, const char *folder);
bool plan_file_exists(const char *folder);

/* False if there is none that can be understood. `folder` may be NULL. */
bool plan_file_read(struct arena *arena, const char *folder, struct plan_file *plan);

/* It is not `first` if another shard has just made one. */
bool plan_file_create(const struct design *design, bool *first, struct error *err);
bool plan_file_replace(const struct design *design, struct error *err);

/* Whether a results folder could be written, or made. */
bool folder_check_writable(const char *folder, struct error *err);

/* Fails, by errno. */
bool folder_unwritable(const char *path, struct error *err);
