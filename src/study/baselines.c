#include "study/baselines.h"

#include "study/settings.h"

/* All that a run alone of the workload would depend on. */
static const char *makeup_of(struct arena *arena, const struct plan *pool,
                             const struct workload *workload)
{
    struct strings parts = {0};

    FOR_EACH_WORKLOAD (each, pool)
        if (each == workload || each->role == ROLE_SERVICE)
            strings_add(arena, &parts, workload_makeup(arena, pool, each));
    return strings_join(arena, parts, "\n");
}

/* Whether the parameter has several values, and a change of it alone never changes the makeup. */
static bool is_idle(const struct point *points, size_t count, const char *const *makeups,
                    const char *parameter)
{
    SCOPED_ARENA(scratch);
    struct map firsts = {0}; /* the position of a point, from 1, by its other parameters */
    bool varies = false;

    for (size_t p = 0; p < count; p++) {
        if (!makeups[p])
            continue;

        const struct params others = params_without(&scratch, points[p].params, parameter);
        size_t *first = map_number(&scratch, &firsts, text_key(params_format(&scratch, others)));
        if (!*first)
            *first = p + 1;
        else if (!same(makeups[*first - 1], makeups[p]))
            return false;
        varies |= *first != p + 1;
    }
    return varies;
}

/* The workload at this position of each pool. */
static void find_params_of(struct arena *arena, struct point *points, size_t count, size_t position)
{
    SCOPED_ARENA(scratch);
    const char **makeups = NEW_ARRAY(&scratch, const char *, count);

    for (size_t p = 0; p < count; p++) {
        const struct plan *pool = points[p].pool;

        if (!points[p].variant)
            makeups[p] = makeup_of(&scratch, pool, &pool->workloads[position]);
    }
    for (size_t i = 0; i < points->params.names.count; i++) {
        if (workload_is_measured(&points->pool->workloads[position]) &&
            is_idle(points, count, makeups, points->params.names.at[i]))
            continue;
        for (struct point *point = points; point < points + count; point++)
            params_add(arena, &point->baseline_params[position], point->params.names.at[i],
                       point->params.values.at[i]);
    }
}

void baselines_find_params(struct arena *arena, struct point *points, size_t count)
{
    const size_t workloads = points->pool->count;

    for (size_t p = 0; p < count; p++)
        points[p].baseline_params = NEW_ARRAY(arena, struct params, workloads);
    if (points->params.names.count)
        for (size_t position = 0; position < workloads; position++)
            find_params_of(arena, points, count, position);
}

struct trial baseline_in(struct arena *arena, const struct trial *mix, uint32_t slot)
{
    struct trial trial = {.is_baseline = true,
                          .plan = mix->plan,
                          .params =
                              mix->baseline_params ? mix->baseline_params[slot] : mix->params};

    trial.plan.workloads = NULL;
    trial.plan.count = 0;
    trial.plan.cpus.reserved = (struct cpuset){0};
    trial_enrol(arena, &trial, mix->plan.workloads[slot], slot);
    for (uint32_t i = 0; i < mix->plan.count; i++)
        if (mix->plan.workloads[i].role == ROLE_SERVICE)
            trial_enrol(arena, &trial, mix->plan.workloads[i], i);
    trial.setting.shared.is_known = trial.plan.count == 1;
    return trial;
}

static const char *key_of(struct arena *arena, const struct trial *baseline)
{
    struct strings cpus = {0};

    FOR_EACH_WORKLOAD (workload, &baseline->plan)
        strings_add(arena, &cpus, cpuset_format(arena, workload->cpus));
    return arena_printf(arena, "%s %s", strings_join(arena, cpus, ":"), trial_key(arena, baseline));
}

static uint32_t baseline_for(struct arena *arena, struct baselines *baselines,
                             const struct trial *mix, uint32_t slot)
{
    SCOPED_ARENA(scratch);
    const struct trial wanted = baseline_in(&scratch, mix, slot);
    size_t *position =
        map_number(arena, &baselines->positions, text_key(key_of(&scratch, &wanted)));

    if (!*position) {
        APPEND(arena, baselines->at, baselines->count, baseline_in(arena, mix, slot));
        *position = baselines->count;
    }

    struct trial *baseline = &baselines->at[*position - 1];
    baseline->id = (uint32_t)*position - 1;
    /* perfgroup itself must run where it does in the mix, or a restart would cost less in one. */
    FOR_EACH_WORKLOAD (workload, &mix->plan)
        cpuset_merge(arena, &baseline->plan.cpus.reserved, workload->cpus);
    return baseline->id;
}

/* NULL if each has all of the mix's. */
static const struct params *params_by_slot(struct arena *arena, const struct point *point,
                                           const struct trial *mix)
{
    struct params *each = NEW_ARRAY(arena, struct params, mix->plan.count);
    bool any_has_fewer = false;

    for (size_t slot = 0; slot < mix->plan.count; slot++) {
        size_t position = 0;

        while (!same(point->pool->workloads[position].name, mix->plan.workloads[slot].name))
            position++;
        each[slot] = params_masked(arena, point->baseline_params[position]);
        any_has_fewer |= each[slot].names.count < mix->params.names.count;
    }
    return any_has_fewer ? each : NULL;
}

void baselines_add(struct arena *arena, struct baselines *baselines, const struct point *point,
                   struct trial *mix)
{
    if (mix->params.names.count)
        mix->baseline_params = params_by_slot(arena, point, mix);
    for (uint32_t slot = 0; slot < mix->plan.count; slot++)
        if (workload_is_measured(&mix->plan.workloads[slot]))
            APPEND(arena, mix->baselines, mix->baseline_count,
                   baseline_for(arena, baselines, mix, slot));
}
