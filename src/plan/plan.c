#include "plan/plan.h"

#include "base/names.h"
#include "machine/affinity.h"
#include "machine/topology.h"
#include "plan/attach.h"
#include "plan/cpus.h"
#include "plan/files.h"
#include "plan/input.h"
#include "plan/program.h"

struct plan plan_start(char *const *environment)
{
    return (struct plan){
        .environment = environment,
        .scale = true,
        .repeat = 1,
        .grace_ns = SECOND,
        .ready_timeout_ns = 30 * SECOND,
    };
}

bool workload_blame(const struct workload *workload, struct error *err)
{
    if (workload->name)
        error_add_context(err, "workload '%s'", workload->name);
    if (workload->origin)
        error_add_context(err, "%s", workload->origin);
    return false;
}

const struct topology *plan_topology(struct arena *arena, struct plan *plan, struct error *err)
{
    if (!plan->topology) {
        struct topology *topology = NEW(arena, struct topology);

        if (topology_load(arena, topology, err))
            plan->topology = topology;
    }
    return plan->topology;
}

struct cpuset plan_cpus_of(const struct plan *plan, const struct workload *workload)
{
    return workload->cpus.count ? workload->cpus : plan->allowed;
}

const char *plan_until_name(const struct plan *plan)
{
    return plan->until == UNTIL_NAMED ? plan->until_name
           : plan->until == UNTIL_ALL ? "all"
                                      : "first";
}

static bool is_reserved(const char *name)
{
    return same(name, "first") || same(name, "all");
}

static bool claim_name(struct arena *arena, struct names *taken, const char *name,
                       struct error *err)
{
    if (!*name)
        return FAIL(err, STATUS_USAGE, "a workload's name is empty. Give it one");
    if (is_reserved(name))
        return FAIL(err, STATUS_USAGE, "'%s' means something else to --until. Choose another name",
                    name);
    if ((*names_entry(arena, taken, name))++)
        return FAIL(err, STATUS_USAGE, "two workloads are named '%s'. Rename one", name);
    return true;
}

/* xz, xz-2, xz-3. The table holds, for each name, the last number tried. */
static const char *unique_name(struct arena *arena, struct arena *scratch, struct names *taken,
                               const struct workload *workload)
{
    const char *command = workload->argv.at[0];
    const char *slash = workload->attached ? NULL : strrchr(command, '/');
    const char *base = slash && slash[1] ? slash + 1 : *command ? command : "workload";

    if (!(*names_entry(scratch, taken, base))++ && !is_reserved(base))
        return base;
    for (;; ++*names_entry(scratch, taken, base)) {
        const char *name = arena_printf(arena, "%s-%zu", base, *names_entry(scratch, taken, base));

        if (!*names_entry(scratch, taken, name)) {
            *names_entry(scratch, taken, name) = 1;
            return name;
        }
    }
}

static bool name_workloads(struct arena *arena, struct plan *plan, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct names taken = {0};
    size_t launched = 0;

    for (size_t i = 0; i < plan->count; i++)
        launched += !plan->workloads[i].attached;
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
    return true;
}

static bool find_until(struct plan *plan, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};

    for (size_t i = 0; i < plan->count; i++) {
        strings_add(&scratch, &names, plan->workloads[i].name);
        if (!same(plan->workloads[i].name, plan->until_name))
            continue;
        plan->until_index = i;
        return !plan->workloads[i].background ||
               FAIL(err, STATUS_USAGE,
                    "--until %s contradicts its 'background = true': such a workload never ends "
                    "the run. Leave one out",
                    plan->until_name);
    }
    return FAIL(err, STATUS_USAGE,
                "--until: no workload is named '%s'.%s Give first, all, or one of: %s",
                plan->until_name, strings_suggest(&scratch, names, plan->until_name),
                strings_join(&scratch, names, ", "));
}

static bool check_role(const struct plan *plan, const struct workload *workload, struct error *err)
{
    if (workload->ready && !workload->background)
        return FAIL(err, STATUS_USAGE,
                    "'ready' holds the others back for a background workload. Add "
                    "'background = true;'");
    if (workload->background && plan->queue)
        return FAIL(err, STATUS_USAGE,
                    "'background' contradicts --queue, where each job runs once. Leave one out");
    return true;
}

static const char *rule_for_workloads(const struct plan *plan)
{
    return plan->until != UNTIL_DEFAULT ? "until"
           : plan->budget               ? "budget"
           : plan->completions          ? "completions"
           : plan->restart              ? "restart"
           : plan->queue                ? "queue"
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
            return workload_blame(&plan->workloads[i], err);
        background += plan->workloads[i].background;
    }
    if (background && background == plan->count && !plan->duration_ns && !plan->timeout_ns)
        return FAIL(err, STATUS_USAGE,
                    "every workload is in the background, so nothing would end the run. Add "
                    "--duration, or a workload to measure");

    plan->restart |= plan->completions > 0;
    if (!plan->completions)
        plan->completions = plan->restart && plan->duration_ns ? ENDLESS : 1;
    if (plan->until == UNTIL_DEFAULT)
        plan->until = plan->restart || plan->queue || plan->budget ? UNTIL_ALL : UNTIL_FIRST;
    return plan->until != UNTIL_NAMED || find_until(plan, err);
}

static void route_outputs(struct arena *arena, const struct plan *plan, size_t index)
{
    struct workload *workload = &plan->workloads[index];

    if (!workload->output && plan->quiet)
        workload->output = NULL_DEVICE;
    if (!workload->output && plan->log_base)
        workload->output = arena_printf(arena, "%s.%zu.stdout", plan->log_base, index);
    if (!workload->errors && plan->log_base && !plan->merge_logs)
        workload->errors = arena_printf(arena, "%s.%zu.stderr", plan->log_base, index);
}

bool plan_check(struct arena *arena, struct plan *plan, struct error *err)
{
    plan->allowed = affinity_get(arena, 0);
    if (!attach_resolve(arena, plan, err) || !name_workloads(arena, plan, err) ||
        !settle_ending(plan, err) || (!plan->is_pool && !cpus_assign(arena, plan, err)))
        return false;
    if (plan->membind && !plan_topology(arena, plan, err))
        return false;
    input_route(arena, plan);

    for (size_t i = 0; i < plan->count; i++) {
        struct workload *workload = &plan->workloads[i];

        if (!workload->events.count)
            workload->events = plan->events;
        if (workload->attached)
            continue;
        route_outputs(arena, plan, i);
        if (!program_resolve(arena, workload, err))
            return workload_blame(workload, err);
    }
    return files_check(plan, err);
}
