#include "study/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "plan/files.h"

/*
 * Stored studies are resumed by these hashes, so what goes into them must never change. What the
 * first release had goes in by its place; all else by its name, and only where it is given.
 */
void hash_number(uint64_t *hash, uint64_t number)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%" PRIu64, number);
    *hash = hash_text(*hash, digits);
}

static void hash_strings(uint64_t *hash, struct strings list)
{
    hash_number(hash, list.count);
    for (size_t i = 0; i < list.count; i++)
        *hash = hash_text(*hash, list.at[i] ? list.at[i] : "");
}

static void hash_named(uint64_t *hash, struct params fields)
{
    for (size_t i = 0; i < fields.names.count; i++)
        *hash = hash_text(hash_text(*hash, fields.names.at[i]), fields.values.at[i]);
}

static void hash_workload(uint64_t *hash, const struct workload *workload, bool resolved)
{
    const char *input = resolved ? workload->input : workload->written.input;
    const char *texts[] = {workload->name, resolved ? workload->dir : workload->written.dir,
                           workload->inherits_input ? NULL_DEVICE : input, workload->cpu_list,
                           workload->ready};
    struct strings env = workload->env;

    env.count -= workload->pwd && !resolved;
    hash_strings(hash, (struct strings){texts, COUNT_OF(texts)});
    hash_strings(hash, workload->argv);
    hash_strings(hash, env);
    hash_number(hash, workload->background);
    for (size_t i = 0; i < workload->events.count; i++)
        *hash = hash_text(*hash, workload->events.at[i].name);
    hash_named(hash, workload->keys);
}

/* How workloads are placed, counted and stopped. */
static void hash_rules(uint64_t *hash, const struct plan *pool)
{
    const uint64_t numbers[] = {
        pool->cpus.placement,
        pool->cpus.no_pin,
        pool->cpus.membind,
        pool->counting.scale,
        pool->counting.no_descendants,
        pool->counting.pinned,
        pool->counting.exclusive,
        pool->stop.restart,
        pool->stop.completions,
        pool->stop.budget,
        (uint64_t)pool->stop.duration_ns,
        (uint64_t)pool->stop.delay_ns,
    };

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash_number(hash, numbers[i]);
}

static void hash_hooks(uint64_t *hash, const struct plan *pool)
{
    if (pool->setup)
        *hash = hash_text(hash_text(*hash, "setup"), pool->setup);
    if (pool->teardown)
        *hash = hash_text(hash_text(*hash, "teardown"), pool->teardown);
}

void hash_point(uint64_t *hash, struct point point, struct hashed_options options)
{
    const struct plan *pool = point.pool;

    hash_number(hash, (uint64_t)options.mixes);
    hash_number(hash, options.rounds);
    hash_number(hash, (uint64_t)(options.precision * 1e8));
    hash_number(hash, options.warmup);
    hash_rules(hash, pool);
    hash_number(hash, pool->count);
    *hash = hash_text(*hash, pool->stop.budget_event ? pool->stop.budget_event : "");
    hash_strings(hash, pool->cpus.maps);
    hash_strings(hash, point.params.names);
    hash_strings(hash, point.params.values);
    for (size_t i = 0; i < pool->count; i++)
        hash_workload(hash, &pool->workloads[i], options.resolved);
    if (point.variant)
        *hash = hash_text(hash_text(*hash, "variant"), point.variant);
    hash_hooks(hash, pool);
}

const char *workload_fingerprint(struct arena *arena, const struct plan *pool,
                                 const struct workload *workload)
{
    uint64_t hash = HASH_START;

    hash_rules(&hash, pool);
    hash = hash_text(hash, pool->stop.budget_event ? pool->stop.budget_event : "");
    hash_hooks(&hash, pool);
    hash_workload(&hash, workload, false);
    return hash_name(arena, hash);
}

const char *hash_name(struct arena *arena, uint64_t hash)
{
    return arena_printf(arena, "%016" PRIx64, hash);
}
