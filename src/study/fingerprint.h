/* Hashes that tell whether a stored study is the one that is asked for. */
#pragma once

#include "plan/plan.h"

/* One point of a sweep, as it is or in one variant. */
struct point {
    struct plan *pool;
    struct params params;
    const char *variant; /* or NULL */
};

struct hashed_options {
    int64_t mixes;
    uint64_t rounds, warmup;
    double precision;
    bool resolved; /* paths go in as the first release had them, and not as they were typed */
};

void hash_number(uint64_t *hash, uint64_t number);
void hash_point(uint64_t *hash, struct point point, struct hashed_options options);
const char *hash_name(struct arena *arena, uint64_t hash);

/* Of all that decides what its runs measure, but for its CPUs and the contents of its files. */
const char *workload_fingerprint(struct arena *arena, const struct plan *pool,
                                 const struct workload *workload);
