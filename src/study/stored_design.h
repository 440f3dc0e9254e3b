/* A design as its folder keeps it. */
#pragma once

#include "study/design.h"

struct stored_workload {
    const char *key; /* as from design_key */
    struct params settings;
};

/* Where the study's relative paths start from. */
struct home {
    const char *directory;   /* absolute; NULL if it is unknown */
    const char *from_folder; /* the same, as seen from the results folder */
    struct strings files;    /* the programs and inputs that lay there, by which it is known */
};

struct stored_design {
    struct study_outline outline;
    struct strings arguments;    /* as in an origin */
    const char *experiment_copy; /* its name within the folder, or NULL */
    bool has_secrets;
    int64_t warmup; /* or UNKNOWN */
    struct home home;
    struct strings programs; /* as the lines of struct programs */
    bool has_environment;
    struct params environment;
    struct named_mixes mixes;
    struct stored_workload *workloads;
    size_t workload_count;

    /* Gives today's settings of a workload, in the form that the stored ones have. */
    struct params (*settings_of)(struct arena *arena, const struct plan *pool,
                                 const struct workload *workload);
    struct strings exposed_secrets; /* that the folder gives away, and its runs may quote */
    bool has_fresh_services;
    bool is_imported;
    const char *caveat; /* what whoever goes on with it must know, or NULL */
};
