/* How every subcommand's options are defined, in tables, and how their values reach a structure. */
#pragma once

#include "base/text.h"

/* `run` and `study` share one table. These say which of the two something holds for. */
enum scope {
    SCOPE_RUN = 1,
    SCOPE_STUDY = 2,
    SCOPE_BOTH = SCOPE_RUN | SCOPE_STUDY
};

/* The type of the field that an option fills is in brackets. */
enum option_kind {
    OPTION_HEADING,      /* no option, but a title in --help */
    OPTION_FLAG,         /* (bool) */
    OPTION_NEGATED_FLAG, /* (bool) */
    OPTION_TEXT,         /* (const char *) */
    OPTION_PATH,         /* (const char *) relative to the experiment file that gives it */
    OPTION_LIST,         /* (struct strings) each use adds one */
    OPTION_WORDS,        /* (struct strings) each use is split at commas */
    OPTION_DURATION,     /* (int64_t) in ns, above 0 */
    OPTION_ALLOWANCE,    /* (int64_t) in ns, and may be 0 */
    OPTION_COUNT,        /* (uint64_t) above 0 */
    OPTION_NUMBER,       /* (uint64_t) may be 0 */
    OPTION_PERCENT,      /* (double) as a share */
    OPTION_FORMAT,       /* (enum format) */
    OPTION_CHOICE,       /* (an enum) the position of the value among `choices` */
    OPTION_OTHER,        /* its `set` fills the field. Without one, nothing is filled */
};

typedef bool option_setter(struct arena *arena, void *field, const char *value, struct error *err);

/* A table of these ends with an entry whose `doc` is NULL. */
struct option_def {
    const char *name;
    char letter;
    const char *argument; /* its name in --help; in [brackets] if it may be left out */
    enum option_kind kind;
    size_t offset;   /* of its field */
    const char *doc; /* --help sorts its lines, so each must stand alone. "" hides the option */
    option_setter *set;
    const char *choices; /* with commas between them */
    unsigned formats;    /* the FORMAT_BIT of each that it takes */
    const char *once;    /* the remedy, if a second use would seem to add, and would replace */

    /* The rest is for `run` and `study`. */
    const char *key;     /* in files, if that is not the name with '_' for '-' */
    const char *topic;   /* the command line overrules a file on a whole topic; default: the name */
    enum scope only;     /* 0 for both */
    enum scope common;   /* --help has it among the first */
    enum scope unlisted; /* it is accepted there, but has no use that --help should show */
    bool is_service_key; /* a study takes it only as a key of a service */
    bool command_line_only;
    bool of_attempt; /* it concerns one start of perfgroup, and a study's folder does not keep it */
    bool not_repeated; /* --like leaves it out: it names the first study's own files, or cluster */
    bool adds;         /* to the uses that a study's folder keeps, and does not replace them */
};

#define OPTIONS_HEADING(text)                 \
    {                                         \
        .kind = OPTION_HEADING, .doc = (text) \
    }

/* Those of `run` and `study`, for a struct request. */
extern const struct option_def option_defs[];

/* Setters that several tables use. */
option_setter option_set_margin, option_add_requirement;

const char *option_key(struct arena *arena, const struct option_def *option);
const char *option_topic(const struct option_def *option);

/* `run` and `study` may each have an option of one name. This is the scope's, or else `option`. */
const struct option_def *option_in_scope(const struct option_def *option, enum scope scope);
bool option_is_flag(const struct option_def *option);
bool option_is_list(const struct option_def *option);

struct option_use {
    const struct option_def *option;
    const char *value;  /* for a flag, "true" or "false" */
    const char *origin; /* "FILE:LINE", or NULL from the command line */
};

struct option_uses {
    struct option_use *at;
    size_t count;
};

#define FOR_EACH_USE(use, uses) \
    for (const struct option_use *(use) = (uses).at; (use) < (uses).at + (uses).count; (use)++)

/* The last use of the option; NULL if there is none, or if that sets a flag to false. */
const struct option_use *option_find(struct option_uses uses, const char *name);

bool options_cover(struct option_uses uses, const char *topic);

/* "--until", or "'until' at FILE:LINE". */
const char *option_use_name(struct arena *arena, const struct option_use *use);

/* Fails, for an option that only the other of `run` and `study` takes. */
bool option_use_misplaced(const struct option_use *use, struct error *err);

/* "--until=all", as a command line would have it. */
const char *option_use_word(struct arena *arena, const struct option_use *use);

/* Fills the fields of `target`. `folder` is the experiment file's, or NULL. */
bool options_apply(struct arena *arena, struct option_uses uses, const char *folder, void *target,
                   struct error *err);
