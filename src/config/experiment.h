/* Experiment files, read into plain data. */
#pragma once

#include "config/keys.h"
#include "config/options.h"
#include "plan/params.h"
#include "plan/plan.h"

#define EXPERIMENT_MOST_BYTES ((size_t)16 << 20)

/* A workload as written: its paths are relative to the file, and its text may have {parameters}. */
struct draft {
    const char *origin;
    struct key_uses keys;
};

/* One key that a variant gives to one workload. */
struct variant_key {
    const char *variant, *workload, *origin;
    struct key_use use;
};

struct variant_keys {
    struct variant_key *at;
    size_t count;
};

struct sweep {
    const char *name, *origin;
    struct strings values;
};

struct experiment {
    const char *folder; /* NULL for perfgroup's own */
    const char *source; /* the file as it was read; NULL if there is none */
    const char *text;   /* its settings, without comments */
    struct option_uses uses;
    struct draft *drafts;
    size_t count;
    struct sweep *sweeps;
    size_t sweep_count;
    struct variant_keys variants;
    struct warnings notes;
};

/* The option that has this key in a file, or NULL. The keys that it passes over go to `known`. */
const struct option_def *option_with_key(struct arena *arena, const char *key,
                                         struct strings *known);

/* `path` may be "-". If `copy` is not NULL, that is read, and stands for the file at `path`. */
bool experiment_read(struct arena *arena, const char *path, const char *copy,
                     struct experiment *experiment, struct error *err);

/* The same from memory. A NUL follows the bytes. */
bool experiment_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                      struct experiment *experiment, struct error *err);
