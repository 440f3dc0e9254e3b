#pragma once

struct preset_def {
    const char *name; /* the command's base name */
    /* Expressions for its arguments, or NULL. A study passes over a command that prints no result.
     */
    const char *when, *except;
    const char *remedy;  /* for one that is passed over, or NULL if it is no benchmark at all */
    const char *metrics; /* as in an experiment file */
};

/* Ends with an entry whose `name` is NULL. */
extern const struct preset_def preset_defs[];
