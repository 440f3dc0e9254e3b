/* Each key of a workload, defined once for experiment files and for --set. */
#pragma once

#include "plan/plan.h"

/* How an experiment file writes its value. */
enum key_form {
    KEY_TEXT,   /* one string, which is not empty */
    KEY_TRUTH,  /* kept as "true" or "false" */
    KEY_WORDS,  /* a list of strings; --set splits its value as a shell would */
    KEY_LIST,   /* a list of strings; --set gives one */
    KEY_JOINED, /* a list or a string, kept as one with commas between */
    /* a group, kept as NAME=VALUE, with dots in the names of deeper ones; or such a list */
    KEY_PAIRS,
};

/* What a setter is given. */
struct key_context {
    struct arena *arena;
    struct pmus *pmus;
    const char *folder; /* where paths start from, or NULL */
    const char *key;
    struct strings values;
    const char *value; /* the first */
    struct workload *workload;
    struct error *err;
};

struct key_def {
    const char *name;
    enum key_form form;
    bool (*set)(const struct key_context *c);
    const char *topic; /* of the options that silence it in a file, or NULL */
    bool is_basic;  /* a plan shows it in a field of its own, and not among the workload's `keys` */
    bool is_target; /* it names what already runs, in place of a command */
};

/* Ends with an entry whose `name` is NULL. */
extern const struct key_def key_defs[];

/* NULL if there is none. */
const struct key_def *key_named(const char *name);
struct strings key_names(struct arena *arena);

/* One use of a key. Its values may have {parameters}. */
struct key_use {
    const struct key_def *key;
    struct strings values;
};

struct key_uses {
    struct key_use *at;
    size_t count;
};

/* False unless it is true, false, yes, no, on, off, 1 or 0, in any case. */
bool parse_truth(const char *text, bool *truth);

/* "WORKLOAD.KEY=VALUE". The key follows the last dot before the '='. */
bool key_use_parse(struct arena *arena, const char *text, const char **workload,
                   struct key_use *use, struct error *err);

/* The same for "WORKLOAD.NAME=REGEX", which adds a metric. */
bool key_use_of_metric(struct arena *arena, const char *text, bool higher_is_better,
                       const char **workload, struct key_use *use, struct error *err);

/* `c` lacks the values. */
bool key_apply(struct key_context c, struct key_use use, struct params params);
