/* A condition is a point in a study's design: who runs together, with which values, on what. */
#pragma once

#include "machine/host.h"
#include "plan/plan.h"

/* Hosts of like hardware. */
struct machine {
    const char *label;
    size_t number; /* in the order in which they were met */
    struct host_list hosts;
};

struct participant {
    const char *name;
    uint32_t slot;
    enum role role;
};

/* One set of results has each condition once. */
struct condition {
    size_t id;        /* no other condition of these results has it */
    size_t common_id; /* the same for this condition on all machines */
    struct machine *machine;
    const struct params *params;
    int32_t mix;      /* its id in the design; UNKNOWN for a workload alone */
    const char *cpus; /* of one that is alone. Those of a mix may differ from round to round */
    struct participant *members;
    size_t count;
    const char *variant;      /* NULL for the default, and alone */
    const char *service_cpus; /* of one that is alone: where the services run */
    struct sharings shared;   /* of a mix, in its first run */
};

/* Two conditions have the same key if they differ only in their machines. */
const char *condition_key(struct arena *arena, const struct condition *condition);

/* Whether they have the same machine, parameters and variant. */
static inline bool conditions_share_setting(const struct condition *a, const struct condition *b)
{
    return a->machine == b->machine && a->params == b->params && a->variant == b->variant;
}

const char *condition_variant(const struct condition *condition);

/* What tells it from the others with these members, by name: the sweep's values, the variant and
 * the hardware.
 */
struct params condition_factors(struct arena *arena, const struct condition *condition);

/* The names of its members but for the one at `except`, which may be SIZE_MAX. */
const char *condition_names(struct arena *arena, const struct condition *condition, size_t except,
                            const char *separator);

/* For people to read: "xz + sort", "xz + xz", "nginx + 12 copies of xz". */
const char *members_title(struct arena *arena, struct strings names);

/* "xz + sort, size=8M", "xz alone". */
const char *condition_title(struct arena *arena, const struct condition *condition);
