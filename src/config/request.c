#include "config/request.h"

#include "base/file.h"
#include "config/conflicts.h"
#include "perf/event_list.h"
#include "plan/check.h"
#include "plan/spec.h"

struct builder {
    struct arena *arena;
    struct pmus *pmus;
    const struct invocation *invocation;
    struct params params;
    struct request *request;
    struct error *err;
};

/* Commands on the command line replace the file's workloads, and what it says of them alone. */
static bool is_overruled(const struct invocation *invocation, const struct option_def *option)
{
    return options_cover(invocation->uses, option_topic(option)) ||
           (invocation->specs.count && invocation->experiment.count && same(option->name, "names"));
}

static bool merge_options(const struct builder *b)
{
    const struct invocation *invocation = b->invocation;
    struct option_uses *merged = &b->request->uses;
    const bool has_list =
        option_find(invocation->uses, "jobs") || option_find(invocation->experiment.uses, "jobs");

    for (size_t i = 0; i < invocation->experiment.uses.count; i++) {
        struct option_use use = invocation->experiment.uses.at[i];

        if (has_list)
            use.option = option_in_scope(use.option, invocation->scope);

        /* `run` passes over the file's `study` group, so that one file serves both. */
        if (is_overruled(invocation, use.option) ||
            (use.option->only == SCOPE_STUDY && invocation->scope == SCOPE_RUN))
            continue;
        if (use.option->only && use.option->only != invocation->scope)
            return option_use_misplaced(&use, b->err);
        use.value = params_fill(b->arena, b->params, use.value);
        APPEND(b->arena, merged->at, merged->count, use);
    }
    FOR_EACH_USE (use, invocation->uses)
        APPEND(b->arena, merged->at, merged->count,
               {use->option, params_fill(b->arena, b->params, use->value), use->origin});
    return true;
}

static bool parse_lists(const struct builder *b, struct strings lists, struct events *events)
{
    for (size_t i = 0; i < lists.count; i++)
        if (!events_parse(b->arena, b->pmus, params_fill(b->arena, b->params, lists.at[i]), events,
                          b->err))
            return false;
    return true;
}

static bool parse_option_lists(const struct builder *b, const char *option, struct strings lists,
                               struct events *events)
{
    const struct option_use *use = option_find(b->request->uses, option);

    return parse_lists(b, lists, events) || (use->origin && FAIL_WITHIN(b->err, "%s", use->origin));
}

static bool add_budget_event(const struct builder *b, struct events *events)
{
    const char *name = b->request->plan.stop.budget_event;
    const size_t position = name ? events_find(*events, name) : 0;

    if (name && position < events->count)
        events->at[position].need = NEED_NAMED;
    return !name || position < events->count ||
           events_parse(b->arena, b->pmus, name, events, b->err) || FAIL_WITHIN(b->err, "--budget");
}

static bool apply_key(const struct builder *b, const char *folder, struct key_use use,
                      struct workload *workload)
{
    return key_apply(
               (struct key_context){b->arena, b->pmus, folder, .workload = workload, .err = b->err},
               use, b->params) &&
           (!same(use.key->name, "events") || add_budget_event(b, &workload->events));
}

static bool is_silenced(const struct invocation *invocation, const struct key_def *key)
{
    return key->topic && (options_cover(invocation->uses, key->topic) ||
                          (same(key->topic, "cpus") && option_find(invocation->uses, "queue")));
}

static bool add_draft(const struct builder *b, const struct draft *draft)
{
    struct plan *plan = &b->request->plan;
    struct workload workload = {.origin = draft->origin, .dir = plan->folder};

    for (size_t i = 0; i < draft->keys.count; i++)
        if (!is_silenced(b->invocation, draft->keys.at[i].key) &&
            !apply_key(b, plan->folder, draft->keys.at[i], &workload))
            return workload_add_context(&workload, b->err);
    APPEND(b->arena, plan->workloads, plan->count, workload);
    return true;
}

/* --set, --metric and --throughput, which take effect in the order given. */
static bool apply_set(const struct builder *b, const char *option, const char *text)
{
    struct plan *plan = &b->request->plan;
    const char *name;
    struct key_use use;

    if (!(same(option, "set") ? key_use_parse(b->arena, text, &name, &use, b->err)
                              : key_use_of_metric(b->arena, text, same(option, "throughput"), &name,
                                                  &use, b->err)) ||
        !plan_name_workloads(b->arena, plan, b->err))
        return false;

    struct workload *workload = plan_find(plan, params_fill(b->arena, b->params, name), b->err);
    if (workload && !workload_is_child(workload) && workload->role != ROLE_SERVICE &&
        !same(use.key->name, "name") && !same(use.key->name, "events"))
        return FAIL(b->err, STATUS_USAGE,
                    "'%s' already runs, and is never changed. It takes only 'name' and 'events'",
                    name);
    return workload && apply_key(b, NULL, use, workload);
}

/* It is checked as any workload is, and then stands for each job in turn. */
static bool add_job_model(const struct builder *b)
{
    struct plan *plan = &b->request->plan;

    if (b->invocation->specs.count || b->invocation->experiment.count)
        return FAIL(
            b->err, STATUS_USAGE,
            "--jobs gives the commands, and there are others too. Put them all into its file");
    APPEND(b->arena, plan->workloads, plan->count,
           {"job", .argv = strings_split(b->arena, "/bin/sh -c JOB", ' ')});
    plan->withholds_input = true;
    return true;
}

/* --cgroup, --unit and --container, in the order given. */
static void add_watched(const struct builder *b)
{
    struct plan *plan = &b->request->plan;

    FOR_EACH_USE (use, b->request->uses)
        if (use->option->offset == offsetof(struct request, watched))
            APPEND(b->arena, plan->workloads, plan->count,
                   {.role = b->invocation->scope == SCOPE_STUDY ? ROLE_SERVICE : ROLE_MEASURED,
                    .target = {.key = use->option->name, .value = use->value}});
}

static bool add_workloads(const struct builder *b)
{
    const struct invocation *invocation = b->invocation;
    struct request *request = b->request;
    struct plan *plan = &request->plan;

    if (plan->jobs.path)
        return add_job_model(b);

    struct strings specs = {0};
    for (size_t i = 0; i < invocation->specs.count; i++)
        strings_add(b->arena, &specs, params_fill(b->arena, b->params, invocation->specs.at[i]));
    if (!specs_parse(b->arena, specs, request->separator ? request->separator : "--", plan, b->err))
        return false;
    if (!invocation->specs.count)
        for (size_t i = 0; i < invocation->experiment.count; i++)
            if (!add_draft(b, &invocation->experiment.drafts[i]))
                return false;
    add_watched(b);
    if (plan->count || plan_attaches(plan) || plan->system.events.count)
        return true;
    if (request->file)
        return FAIL(
            b->err, STATUS_USAGE,
            "%s: it has no workloads. Add workloads = ( { command = [ \"sleep\", \"1\" ]; } );",
            request->file);
    return FAIL(
        b->err, STATUS_USAGE,
        "nothing to run. Write: perfgroup -- COMMAND [ARG...] [-- COMMAND ...], or see --help");
}

static bool settle_events(const struct builder *b)
{
    struct request *request = b->request;
    struct plan *plan = &request->plan;

    if (!parse_option_lists(b, "event", request->event_lists, &plan->counting.events) ||
        !parse_option_lists(b, "system", request->system_lists, &plan->system.events) ||
        !parse_option_lists(b, "sample", request->sample_lists, &plan->sampling.events))
        return false;
    if (!plan->counting.events.count)
        plan->counting.events = events_default(b->arena);
    return add_budget_event(b, &plan->counting.events);
}

static void note_idle(const struct builder *b, const char *option, const char *purpose)
{
    const struct option_use *use = option_find(b->request->uses, option);

    if (use)
        warnings_add(b->arena, &b->request->plan.notes, WARN_IDLE_OPTION, "%s is for %s",
                     option_use_name(b->arena, use), purpose);
}

static void note_idle_options(const struct builder *b)
{
    static const char *const for_launched[] = {"cpu-list", "place", "membind", "restart",
                                               "completions"};
    const struct plan *plan = &b->request->plan;

    if (plan->count > b->request->watched.count)
        return;
    for (size_t i = 0; i < COUNT_OF(for_launched); i++)
        note_idle(b, for_launched[i], "commands that perfgroup starts, and there are none");
    if (!plan->count && !plan_attaches(plan))
        note_idle(b, "event",
                  "workloads, and there are none. Name machine-wide events in --system");
}

bool request_check_sampling(const struct request *request, struct error *err)
{
    const struct sampling *sampling = &request->plan.sampling;

    if (sampling->period && sampling->frequency)
        return FAIL(err, STATUS_USAGE,
                    "--sample-period contradicts --sample-freq: each sets the rate. Leave one out");
    return sampling->precision <= 3 ||
           FAIL(err, STATUS_USAGE, "--precise-ip goes from 0 to 3. Lower it");
}

bool request_build(struct arena *arena, struct pmus *pmus, const struct invocation *invocation,
                   struct params params, struct request *request, struct error *err)
{
    const struct builder b = {arena, pmus, invocation, params, request, err};
    const struct experiment *experiment = &invocation->experiment;

    *request = (struct request){.plan = plan_start(invocation->environment)};
    if (!merge_options(&b))
        return false;
    if (!options_apply(arena, request->uses, experiment->folder, request, err))
        return false;
    request->plan.file = request->file;
    request->plan.sampling.pmus = pmus;
    request->plan.folder = invocation->specs.count ? NULL : experiment->folder;
    warnings_merge(arena, &request->plan.notes, experiment->notes);
    if (!conflicts_check(request->uses, err) || !settle_events(&b) || !add_workloads(&b))
        return false;
    for (const struct option_use *g = invocation->uses.at;
         g < invocation->uses.at + invocation->uses.count; g++)
        if (same(option_topic(g->option), "set") && !apply_set(&b, g->option->name, g->value))
            return FAIL_WITHIN(err, "--%s", g->option->name);
    note_idle_options(&b);
    return true;
}

bool request_apply_key(struct arena *arena, struct pmus *pmus, struct request *request,
                       struct params params, const char *folder, struct key_use use,
                       struct workload *workload, struct error *err)
{
    return apply_key(&(struct builder){arena, pmus, NULL, params, request, err}, folder, use,
                     workload);
}
