/* A variant is a named set of workload keys. Each mix of a study runs under each. */
#pragma once

#include "config/request.h"

/* The file's, and then the command line's. `names` gets each variant once, in order. */
bool variants_gather(struct arena *arena, const struct invocation *invocation,
                     struct variant_keys *keys, struct strings *names, struct error *err);

/* Gives the keys of one variant to the workloads of a request. */
bool variant_apply(struct arena *arena, struct pmus *pmus, struct variant_keys keys,
                   const char *name, struct params params, struct request *request,
                   struct error *err);
