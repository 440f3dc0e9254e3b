#include "plan/check.h"

#include <limits.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/map.h"
#include "machine/affinity.h"
#include "machine/topology.h"
#include "plan/attach.h"
#include "plan/cpus.h"
#include "plan/files.h"
#include "plan/input.h"
#include "plan/program.h"

static bool is_reserved(const char *name)
{
    return same(name, "first") || same(name, "all");
}

static bool claim_name(struct arena *arena, struct map *taken, const char *name, struct error *err)
{
    if (!*name)
        return FAIL(err, STATUS_USAGE, "a workload's name is empty. Give it one");
    if (is_reserved(name))
        return FAIL(err, STATUS_USAGE, "'%s' means something else to --until. Choose another name",
                    name);
    if (!map_add(arena, taken, text_key(name)))
        return FAIL(err, STATUS_USAGE, "two workloads are named '%s'. Rename one", name);
    return true;
}

/* xz, xz-2, xz-3. For each name that is taken, the map holds the last number tried after it. */
static const char *unique_name(struct arena *arena, struct arena *scratch, struct map *taken,
                               const struct workload *workload)
{
    const char *command = workload->target.label ? workload->target.label : workload->argv.at[0];
    const char *slash = !workload_is_child(workload) ? NULL : strrchr(command, '/');
    const char *base = slash && slash[1] ? slash + 1 : *command ? command : "workload";

    if (map_add(scratch, taken, text_key(base)) && !is_reserved(base))
        return base;
    for (size_t number = MAX(map_find_number(taken, text_key(base)), 1) + 1;; number++) {
        const char *name = arena_printf(arena, "%s-%zu", base, number);

        if (map_add(scratch, taken, text_key(name))) {
            *map_number(scratch, taken, text_key(base)) = number;
            return name;
        }
    }
}

bool plan_name_workloads(struct arena *arena, struct plan *plan, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct map taken = {0};
    size_t launched = 0;

    if (!attach_resolve(arena, plan, err))
        return false;

    for (size_t i = 0; i < plan->count; i++)
        launched += workload_is_child(&plan->workloads[i]);
    if (plan->names.count && plan->names.count != launched && plan->names.count != plan->count)
        return FAIL(err, STATUS_USAGE, "--names has %zu name%s for %zu workload%s. Give one each",
                    plan->names.count, plural(plan->names.count), plan->count, plural(plan->count));

    for (size_t i = 0; i < plan->count; i++) {
        struct workload *workload = &plan->workloads[i];

        if (i < plan->names.count)
            workload->name = plan->names.at[i];
        if (workload->name && !claim_name(&scratch, &taken, workload->name, err))
            return workload->origin ? FAIL_WITHIN(err, "%s", workload->origin) : false;
    }
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->workloads[i].name)
            plan->workloads[i].name = unique_name(arena, &scratch, &taken, &plan->workloads[i]);
    plan->names.count = 0;
    return true;
}

static bool find_until(struct plan *plan, struct error *err)
{
    const struct workload *workload = plan_find(plan, plan->stop.until_name, err);

    if (!workload)
        return FAIL_WITHIN(err, "--until");
    plan->stop.until_index = (size_t)(workload - plan->workloads);
    return workload_is_measured(workload) ||
           FAIL(err, STATUS_USAGE,
                "--until %s contradicts its '%s = true': such a "
                "workload never ends the run. Leave one out",
                plan->stop.until_name, workload->role == ROLE_SERVICE ? "service" : "background");
}

/* For one that a key names. */
static bool check_running(const struct plan *plan, const struct workload *workload,
                          struct error *err)
{
    const char *key = workload->target.key;

    if (workload->origin && workload->role != ROLE_SERVICE)
        return FAIL(err, STATUS_USAGE, "'%s' is for a service. Add 'service = true;'", key);
    if (workload->cpu_list || workload->ready || workload->metrics.count || workload->input ||
        workload->output || workload->errors)
        return FAIL(err, STATUS_USAGE,
                    "with '%s' it already runs, so perfgroup has neither its CPUs nor its streams. "
                    "Leave out 'cpus', 'ready', 'metrics', 'stdin', 'stdout' and 'stderr'",
                    key);
    if (workload->fresh)
        return FAIL(err, STATUS_USAGE,
                    "with '%s' it already runs, and is never started anew. Leave out 'fresh', or "
                    "give it a command",
                    key);
    if (controls_are_set(&workload->controls))
        return FAIL(err, STATUS_USAGE,
                    "with '%s' it already runs, and is never changed. Give the controls to the "
                    "other workloads",
                    key);
    return !(plan->counting.per_process || plan->counting.per_switch) ||
           FAIL(err, STATUS_USAGE,
                "only launched workloads can be followed by process or by switch. Leave out '%s', "
                "or that option",
                key);
}

static bool check_role(const struct plan *plan, const struct workload *workload, struct error *err)
{
    if (workload_is_awaited(workload) && workload_is_measured(workload))
        return FAIL(err, STATUS_USAGE,
                    "'ready%s' holds the others back for a background workload or a service. Add "
                    "'background = true;' or 'service = true;'",
                    workload->ready        ? ""
                    : workload->ready_port ? "_port"
                                           : "_command");
    if (workload->verify && workload->role == ROLE_SERVICE)
        return FAIL(err, STATUS_USAGE,
                    "'verify' checks a completion, and a service has none. Give it to the client");
    if (workload->fresh && workload->role != ROLE_SERVICE)
        return FAIL(err, STATUS_USAGE, "'fresh' is for a service. Add 'service = true;'");
    if (workload->copies > 1 && workload->role == ROLE_SERVICE)
        return FAIL(err, STATUS_USAGE,
                    "'copies' is for neighbours, and a service is there once. Write each service "
                    "by itself");
    if (workload->target.key && !check_running(plan, workload, err))
        return false;
    if (!workload_is_measured(workload) && plan->queue)
        return FAIL(err, STATUS_USAGE,
                    "'%s' contradicts --queue, where each job runs once. Leave one out",
                    workload->role == ROLE_SERVICE ? "service" : "background");
    return metrics_check(workload->metrics, err);
}

static const char *rule_for_workloads(const struct plan *plan)
{
    return plan->stop.until != UNTIL_DEFAULT ? "until"
           : plan->stop.budget               ? "budget"
           : plan->stop.completions          ? "completions"
           : plan->stop.restart              ? "restart"
           : plan->queue                     ? "queue"
                                             : NULL;
}

static bool settle_ending(struct plan *plan, struct error *err)
{
    size_t background = 0;

    if (!plan->count && rule_for_workloads(plan))
        return FAIL(err, STATUS_USAGE,
                    "--%s needs a workload, and --system alone has none. Use --duration",
                    rule_for_workloads(plan));
    for (size_t i = 0; i < plan->count; i++) {
        if (!check_role(plan, &plan->workloads[i], err))
            return workload_add_context(&plan->workloads[i], err);
        background += !workload_is_measured(&plan->workloads[i]);
    }
    if (background && background == plan->count && !plan->stop.duration_ns &&
        !plan->stop.timeout_ns)
        return FAIL(err, STATUS_USAGE,
                    "every workload is in the background, so nothing would end the run. Add "
                    "--duration, or a workload to measure");

    plan->stop.restart |= plan->stop.completions > 0;
    if (!plan->stop.completions)
        plan->stop.completions = plan->stop.restart && plan->stop.duration_ns ? ENDLESS : 1;
    if (plan->stop.until == UNTIL_DEFAULT)
        plan->stop.until =
            plan->stop.restart || plan->queue || plan->stop.budget ? UNTIL_ALL : UNTIL_FIRST;
    return plan->stop.until != UNTIL_NAMED || find_until(plan, err);
}

/* A study makes them for each mix. */
static bool add_copies(struct arena *arena, struct plan *plan, struct error *err)
{
    const struct plan given = *plan;

    if (plan->is_pool)
        return true;
    plan->workloads = NULL;
    plan->count = 0;
    FOR_EACH_WORKLOAD (workload, &given) {
        struct workload copy = *workload;

        for (size_t i = 0; i < workload_copies(workload); i++) {
            APPEND(arena, plan->workloads, plan->count, copy);
            copy.name = NULL;
            copy.target.label = workload->name;
            copy.is_copy = true;
        }
    }
    return plan_name_workloads(arena, plan, err);
}

bool plan_check(struct arena *arena, struct plan *plan, struct error *err)
{
    plan->absolute_folder = path_resolved(arena, plan->folder ? plan->folder : ".");
    plan->cpus.allowed = affinity_get(arena, 0);
    if (!plan_name_workloads(arena, plan, err) || !add_copies(arena, plan, err) ||
        !settle_ending(plan, err) || (!plan->is_pool && !cpus_assign(arena, plan, err)))
        return false;
    if (plan->cpus.membind && !plan_topology(arena, plan, err))
        return false;
    input_route(arena, plan);

    for (size_t i = 0; i < plan->count; i++) {
        struct workload *workload = &plan->workloads[i];

        if (!workload->events.count)
            workload->events = plan->counting.events;
        if (!workload_is_child(workload))
            continue;
        if (!plan->jobs.path)
            files_route_logs(arena, plan, workload, i);
        if (!program_resolve(arena, workload, err))
            return workload_add_context(workload, err);
    }
    return files_check(plan, err);
}
