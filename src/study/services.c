#include "study/services.h"

#include <math.h>

#include "base/file.h"
#include "base/units.h"
#include "plan/input.h"
#include "study/settings.h"
#include "study/settling.h"

/* A workload is a client if it keeps the services this busy, in CPUs, and beside the busiest. */
#define LEAST_BUSYNESS 0.002
#define LEAST_SHARE_OF_BUSIEST 0.1

/* In CPUs: what a server's own timers take. */
#define IDLE_BUSYNESS 0.0001

enum {
    LONGEST_SCRIPT = 64 * 1024,
    MOST_FAILURES = 3 /* in a row; a cold service may well give its client errors */
};

struct warming {
    struct settling settling;
    size_t failures;
};

/* The text of each small file that a word of these names, as of a script. */
static void add_scripts(struct arena *arena, const struct workload *service, struct strings words,
                        struct strings *texts)
{
    struct stat info;
    size_t size;

    for (size_t i = 0; i < words.count; i++) {
        const char *path = path_join(arena, service->dir, words.at[i]);
        const char *text = stat(path, &info) == 0 && S_ISREG(info.st_mode)
                               ? file_read(arena, path, LONGEST_SCRIPT, &size)
                               : NULL;

        if (text)
            strings_add(arena, texts, text);
    }
}

/* Its keys, and the scripts that its command and its hooks name. */
static void add_sources(struct arena *arena, const struct plan *plan,
                        const struct workload *service, struct strings *texts)
{
    const char *const hooks[] = {service->prepare, service->ready_command, service->cleanup};
    struct workload all = {.argv = {0}};

    for (size_t i = 0; i < service->argv.count; i++)
        strings_add(arena, &all.argv, service->argv.at[i]);
    strings_add(arena, &all.argv, service->program);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (hooks[i])
            strings_add(arena, &all.argv, hooks[i]);
    strings_add(arena, texts, workload_makeup(arena, plan, service));
    add_scripts(arena, service, input_candidates(arena, &all), texts);
}

/* A service that outlasts a run has that run's variables only if its sources speak of them. */
static struct strings variables_for(struct arena *arena, const struct plan *plan)
{
    SCOPED_ARENA(scratch);
    struct strings variables = {0};
    struct strings texts = {0};

    FOR_EACH_WORKLOAD (workload, plan)
        if (workload->target.kind == TARGET_KEPT)
            add_sources(&scratch, plan, workload, &texts);

    const char *sources = strings_join(&scratch, texts, "\n");
    for (size_t i = 0; i < plan->variables.count; i++) {
        const char *variable = plan->variables.at[i];
        const char *name = arena_strndup(arena, variable, strcspn(variable, "="));

        if (same(name, "PERFGROUP_ROUND") || strstr(sources, name))
            strings_add(arena, &variables, variable);
    }
    return variables;
}

static bool begin_start(struct services *services, const struct plan *plan, const char *key,
                        struct error *err)
{
    arena_free(&services->of_start);
    services->start++;
    services->key = arena_strdup(&services->of_start, key);
    services->clients = (struct map){0};
    services->logs = (struct plan){.outputs = plan->outputs};
    FOR_EACH_WORKLOAD (workload, plan)
        if (workload->target.kind == TARGET_KEPT)
            APPEND(&services->of_start, services->logs.workloads, services->logs.count, *workload);
    return stderr_capture_prepare(&services->of_start, &services->capture, &services->logs, err);
}

bool services_keep(struct arena *arena, struct services *services, struct plan *plan,
                   uint64_t round, struct kept_services *kept, struct error *err)
{
    struct strings parts = {0};

    *kept = (struct kept_services){0};
    plan->workloads = arena_copy(arena, plan->workloads, plan->count, sizeof *plan->workloads);
    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++) {
        if (!design_keeps(services->design, w))
            continue;
        strings_add(arena, &parts, workload_makeup(arena, plan, w));
        strings_add(arena, &parts, cpuset_format(arena, w->cpus));
        strings_add(arena, &parts,
                    arena_printf(arena, "%s %s", w->output, w->errors ? w->errors : ""));
        w->target = (struct target){TARGET_KEPT, .pid = UNKNOWN};
        w->metrics = (struct metrics){0};
    }
    if (!parts.count)
        return true;

    const char *makeup = strings_join(arena, parts, "\n");
    kept->variables = variables_for(arena, plan);

    const char *key = arena_printf(arena, "%ju %d %s\n%s", (uintmax_t)round, plan_has_weights(plan),
                                   strings_join(arena, kept->variables, " "), makeup);
    if (!same_optional(key, services->key) && !begin_start(services, plan, key, err))
        return false;
    kept->start = services->start;

    const struct workload *logged = services->logs.workloads;
    for (struct workload *w = plan->workloads; w < plan->workloads + plan->count; w++)
        if (w->target.kind == TARGET_KEPT)
            w->errors = (logged++)->errors;
    return true;
}

/* Another value of a sweep, or a variant, may make other requests. */
static struct map_key client_key(struct arena *arena, const struct services *services,
                                 const struct workload *workload)
{
    return text_key(workload_makeup(arena, services->design->points->pool, workload));
}

static struct warming *warming_by(struct services *services, const struct workload *workload)
{
    SCOPED_ARENA(scratch);
    void **client = map_pointer(&services->of_start, &services->clients,
                                client_key(&scratch, services, workload));

    if (!*client)
        *client = NEW(&services->of_start, struct warming);
    return *client;
}

/* How busy the services were beside one workload, when that last ran unrecorded. */
struct demand {
    double busyness;
    bool has_latency;
};

static const struct demand *demand_of(const struct services *services,
                                      const struct workload *workload)
{
    SCOPED_ARENA(scratch);

    return map_find_pointer(&services->demands, client_key(&scratch, services, workload));
}

static bool any_has_metrics(const struct plan *pool)
{
    FOR_EACH_WORKLOAD (workload, pool)
        if (workload_is_measured(workload) && workload->metrics.count)
            return true;
    return false;
}

static double most_busyness(const struct services *services)
{
    double most = 0;

    for (size_t i = 0; i < services->demand_count; i++)
        most = fmax(most, services->all_demands[i]->busyness);
    return most;
}

/*
 * One that has yet to run beside them may be, and so may a probe that asks little and prints a
 * latency. Where they hardly work for any, metrics must tell.
 */
static bool may_be_client(const struct services *services, const struct workload *workload)
{
    const struct demand *demand = demand_of(services, workload);
    const double most = most_busyness(services);

    if (!demand || demand->has_latency)
        return true;
    if (most < LEAST_BUSYNESS)
        return workload->metrics.count || !any_has_metrics(services->design->points->pool);
    return demand->busyness >= LEAST_SHARE_OF_BUSIEST * most;
}

static enum warmth warmth_for(struct services *services, const struct workload *workload)
{
    if (!workload_is_measured(workload))
        return WARMTH_SETTLED;

    const struct warming *client = warming_by(services, workload);
    if (!may_be_client(services, workload))
        return WARMTH_SETTLED;
    if (client->failures >= MOST_FAILURES)
        return WARMTH_NEVER;
    return settling_judge(&client->settling, services->design->options.warmup);
}

static bool has_kept(const struct plan *plan)
{
    FOR_EACH_WORKLOAD (workload, plan)
        if (workload->target.kind == TARGET_KEPT)
            return true;
    return false;
}

size_t services_cold_client(struct services *services, const struct plan *plan)
{
    size_t slot = has_kept(plan) ? 0 : plan->count;

    while (slot < plan->count && warmth_for(services, &plan->workloads[slot]) != WARMTH_RISING)
        slot++;
    return slot;
}

static void note_demand(struct services *services, const struct record *record)
{
    SCOPED_ARENA(scratch);
    const struct workload_record *client = record->workloads;
    void **place = map_pointer(services->arena, &services->demands,
                               client_key(&scratch, services, client->workload));

    if (!*place) {
        *place = NEW(services->arena, struct demand);
        APPEND(services->arena, services->all_demands, services->demand_count, *place);
    }

    struct demand *demand = *place;
    demand->busyness = services_busyness(record);
    for (size_t i = 0; i < client->measures.count; i++)
        demand->has_latency |= client->measures.at[i].kind == MEASURE_METRIC &&
                               !client->measures.at[i].higher_is_better;
}

void services_take_warm_up(struct services *services, const struct record *record,
                           const char *failure)
{
    size_t others = 0;

    for (size_t i = 1; i < record->count; i++)
        others += record->workloads[i].workload->role != ROLE_SERVICE;
    if (!services->key || others || !workload_is_measured(record->workloads->workload))
        return;

    struct warming *client = warming_by(services, record->workloads->workload);
    client->failures = failure ? client->failures + 1 : 0;
    if (failure)
        return;
    note_demand(services, record);
    settling_add(&services->of_start, &client->settling, record);
}

void services_add_doubts(struct arena *arena, struct services *services, const struct plan *plan,
                         struct warnings *warnings)
{
    SCOPED_ARENA(scratch);

    if (!has_kept(plan))
        return;
    FOR_EACH_WORKLOAD (workload, plan) {
        if (warmth_for(services, workload) == WARMTH_SETTLED)
            continue;

        const struct warming *warming = warming_by(services, workload);
        const struct settling *settling = &warming->settling;
        if (warming->failures || !settling->runs)
            warnings_add_about(arena, warnings, WARN_COLD_SERVICE, workload->name,
                               "could not warm the service up, since that failed. Mend the cause");
        else
            warnings_add_about(
                arena, warnings, WARN_COLD_SERVICE, workload->name,
                "had figures that had not settled after %zu run%s and %s beside the "
                "service. Raise --warmup; or if each run changes the service, give that "
                "'fresh = true'",
                settling->runs, plural(settling->runs),
                format_duration(&scratch, (double)settling->spent_ns));
    }
}

void services_warn_of_idle(struct arena *arena, const struct record *mix, struct warnings *warnings)
{
    for (const struct workload_record *w = mix->workloads; w < mix->workloads + mix->count; w++)
        if (w->workload->target.kind == TARGET_NAMED && cpus_used_by(w) < IDLE_BUSYNESS)
            warnings_add_about(arena, warnings, WARN_IDLE_SERVICE, w->workload->name,
                               "did next to no work in a mix. Is it the server that the client "
                               "talks to?");
}

void services_discard(struct services *services)
{
    services->key = NULL;
}

void services_close(struct services *services)
{
    arena_free(&services->of_start);
    stderr_capture_close(&services->capture);
}
