/* Every option, defined once for the command line and for experiment files. */
#pragma once

#include "base/text.h"

struct request;

/* Where an option is taken. */
enum scope {
    SCOPE_RUN = 1,
    SCOPE_STUDY = 2
};

enum option_kind {
    OPTION_HEADING, /* no option: a title in --help */
    OPTION_FLAG,
    OPTION_NEGATED_FLAG,
    OPTION_TEXT,
    OPTION_PATH,      /* relative to the experiment file that gives it */
    OPTION_LIST,      /* repeatable */
    OPTION_WORDS,     /* repeatable, and split at commas */
    OPTION_DURATION,  /* above 0 */
    OPTION_ALLOWANCE, /* a duration that may be 0 */
    OPTION_COUNT,     /* above 0 */
    OPTION_NUMBER,    /* a count that may be 0 */
    OPTION_SPECIAL,
};

struct option_def {
    const char *name;
    char letter;
    const char *argument; /* its name in --help; in [brackets] if it may be left out */
    enum option_kind kind;
    size_t offset; /* in struct request */
    const char *doc;
    bool (*set)(struct arena *arena, struct request *request, const char *value, struct error *err);
    const char *key;   /* in files, if that is not the name with '_' for '-' */
    const char *topic; /* the command line silences the file on a whole topic; default: the name */
    enum scope only;   /* 0: every scope */
    bool command_line_only;
};

/* Ends with an entry whose `doc` is NULL. */
extern const struct option_def option_defs[];

const char *option_key(struct arena *arena, const struct option_def *option);
const char *option_topic(const struct option_def *option);

/* `run` and `study` may each have an option of one name. This is the scope's, or else `option`. */
const struct option_def *option_in_scope(const struct option_def *option, enum scope scope);
bool option_is_flag(const struct option_def *option);
bool option_is_list(const struct option_def *option);

/* One use of an option. */
struct option_use {
    const struct option_def *option;
    const char *value;  /* for a flag, "true" or "false" */
    const char *origin; /* "FILE:LINE", or NULL from the command line */
};

struct option_uses {
    struct option_use *at;
    size_t count;
};

/* The last use of the option that is not a flag set to false; or NULL. */
const struct option_use *option_find(struct option_uses uses, const char *name);

/* "--until", or "'until' at FILE:LINE". */
const char *option_use_name(struct arena *arena, const struct option_use *use);

/* `folder` is the experiment file's. */
bool option_apply(struct arena *arena, const struct option_use *use, const char *folder,
                  struct request *request, struct error *err);
