#include "config/sweep.h"

#include "config/origin.h"
#include "config/parameters.h"
#include "config/presets.h"
#include "config/study_rules.h"
#include "config/switchback_rules.h"
#include "config/variants.h"
#include "study/environment.h"
#include "study/searching.h"
#include "study/subjects.h"

/* These hold for the whole study, so all points would get the first one's value. */
static bool check_not_swept(struct option_uses uses, struct params params, struct error *err)
{
    SCOPED_ARENA(scratch);

    FOR_EACH_USE (use, uses)
        if (((use->option->only == SCOPE_STUDY && !use->option->adds) ||
             same(use->option->name, "output") || same(use->option->name, "format")) &&
            !same(use->value, params_fill(&scratch, params, use->value)))
            return FAIL(err, STATUS_USAGE,
                        "%s holds for the whole study, and cannot be swept. Give it one value, or "
                        "make a study for each",
                        option_use_name(&scratch, use));
    return true;
}

static bool check_outer_hooks(const struct plan *plan, const struct plan *first, struct error *err)
{
    return ((!plan->setup || same(plan->setup, first->setup)) &&
            (!plan->teardown || same(plan->teardown, first->teardown))) ||
           FAIL(err, STATUS_USAGE,
                "'setup' and 'teardown' run once for the whole study, and cannot be swept. Use "
                "'prepare' and 'cleanup'");
}

/* `variant` is NULL for the workloads as they are, which come before their variants. */
static bool add_point(struct arena *arena, struct pmus *pmus, const struct invocation *invocation,
                      struct params params, struct variant_keys keys, const char *variant,
                      struct design *design, struct request *first, struct error *err)
{
    struct request *request = NEW(arena, struct request);
    struct plan *plan = &request->plan;

    if (!request_build(arena, pmus, invocation, params, request, err))
        return false;
    /* A variant keeps the preset of the command that it replaces. */
    if (variant && ((!request->study.switchback_ns && !presets_apply(arena, plan, err)) ||
                    !variant_apply(arena, pmus, keys, variant, params, request, err)))
        return false;
    request->study.has_variants = keys.count > 0;
    if (design->point_count)
        request->study = design->options;
    else if (!study_settle_options(&request->study, request->uses, err))
        return false;
    if (!design->point_count && !(check_not_swept(invocation->experiment.uses, params, err) &&
                                  check_not_swept(invocation->uses, params, err)))
        return false;
    if (!study_settle_request(arena, pmus, request, err))
        return false;
    if (!design->point_count) {
        *first = *request;
        design->options = request->study;
    }
    return check_outer_hooks(plan, &first->plan, err) &&
           (request->study.switchback_ns ? switchback_settle(arena, pmus, request, err)
                                         : variant || presets_apply(arena, plan, err)) &&
           (design_add_point(arena, design, (struct point){plan, params, .variant = variant},
                             err) ||
            (variant && FAIL_WITHIN(err, "variant '%s'", variant)));
}

bool sweep_design(struct arena *arena, struct pmus *pmus, struct invocation *invocation,
                  struct design *design, struct request *first, struct error *err)
{
    const struct experiment *experiment = &invocation->experiment;
    struct variant_keys keys = {0};
    struct strings variants = {0};
    size_t points = 1;

    if (!variants_gather(arena, invocation, &keys, &variants, err) ||
        !parameters_settle(arena, invocation, err))
        return false;
    for (size_t s = 0; s < experiment->sweep_count; s++) {
        if ((points *= experiment->sweeps[s].values.count) > STUDY_MOST_MIXES)
            return FAIL(err, STATUS_USAGE, "the sweep has more than %d points. Use fewer values",
                        STUDY_MOST_MIXES);
    }
    for (size_t point = 0; point < points; point++) {
        struct params params = {0};

        /* The last parameter changes fastest. */
        for (size_t s = 0, span = points; s < experiment->sweep_count; s++) {
            const struct sweep *sweep = &experiment->sweeps[s];

            span /= sweep->values.count;
            params_add(arena, &params, sweep->name,
                       sweep->values.at[point / span % sweep->values.count]);
        }
        for (size_t v = 0; v <= variants.count; v++)
            if (!add_point(arena, pmus, invocation, params, keys, v ? variants.at[v - 1] : NULL,
                           design, first, err))
                return params.names.count && FAIL_WITHIN(err, "%s", params_format(arena, params));
    }
    if (!subjects_check(arena, design, err) || !design_choose_mixes(arena, design, err) ||
        !design_settle_search(arena, design, err) ||
        (design->options.switchback_ns && !switchback_check_design(design, err)))
        return false;
    design->origin = origin_of_study(arena, invocation);
    design->environment = environment_fingerprints(arena, invocation->environment);
    design_identify(arena, design);
    return true;
}
