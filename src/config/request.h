/* What the user asked for: the command line over the experiment file, as one plan. */
#pragma once

#include "config/experiment.h"
#include "output/format.h"
#include "report/study/excerpt.h"
#include "study/design.h"

/* The command line and the file, read but not yet interpreted. */
struct invocation {
    enum scope scope;
    char *const *environment;
    struct option_uses uses;
    struct strings specs; /* the words after the first "--" */
    struct experiment experiment;
};

struct request {
    struct plan plan; /* not yet checked */
    struct option_uses uses;
    struct strings event_lists, system_lists, sample_lists, sets, variants, sweeps;
    struct strings watched; /* cgroups, units and containers; `uses` has which is which */
    const char *output, *separator, *file;
    struct excerpt excerpt;
    enum format format;
    bool dry_run;
    struct study_options study;
};

/* For a request whose samples are taken. Otherwise those options are accepted, and idle. */
bool request_check_sampling(const struct request *request, struct error *err);

/* `params` has a value for each of the experiment's sweeps. */
bool request_build(struct arena *arena, struct pmus *pmus, const struct invocation *invocation,
                   struct params params, struct request *request, struct error *err);

/* Gives one key to a workload of a request. Its paths start from `folder`, which may be NULL. */
bool request_apply_key(struct arena *arena, struct pmus *pmus, struct request *request,
                       struct params params, const char *folder, struct key_use use,
                       struct workload *workload, struct error *err);
