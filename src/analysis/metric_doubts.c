#include "analysis/metric_doubts.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/baseline.h"

static bool is_read_alike(const struct observation *a, const struct observation *b)
{
    const size_t a_leader = measures_primary(*a->measures),
                 b_leader = measures_primary(*b->measures);

    if (!same(a->measures->at[a_leader].name, b->measures->at[b_leader].name))
        return isnan(a->values[a_leader].value) || isnan(b->values[b_leader].value);
    for (size_t i = 0; i < MIN(a->measures->count, b->measures->count); i++) {
        const struct measure *m = &a->measures->at[i], *n = &b->measures->at[i];
        const struct observed x = observation_at(a, i), y = observation_at(b, i);

        if (m->kind == MEASURE_METRIC && same(m->name, n->name) && !isnan(x.value + y.value) &&
            (!same(m->unit, n->unit) ||
             metric_changed_scale(x.value, x.resolution, y.value, y.resolution)))
            return false;
    }
    return true;
}

void mark_unlike_metrics(struct arena *arena, struct summary *summary,
                         const struct mix_summary *mix, struct member_summary *member)
{
    const size_t index = (size_t)(member - mix->members);

    for (size_t r = 1; r < mix->trials.count; r++) {
        if (is_read_alike(&mix->trials.at[0]->observations[index],
                          &mix->trials.at[r]->observations[index]))
            continue;
        doubts_add(&member->doubts, doubt(WARN_UNLIKE_METRIC));
        warnings_add_about(
            arena, &summary->warnings, WARN_UNLIKE_METRIC, member->name,
            "has other metrics, or other units, in some rounds than in the first. If "
            "an earlier release began the study, add --redo %s. Otherwise give the "
            "metric a 'unit'",
            member->name);
        return;
    }
}

/* Nothing else keeps a mix that has all its baselines from being whole. */
void warn_of_units(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;

    for (size_t t = 0; t < results->runs.timed.count; t++) {
        const struct trial_result *trial = results->runs.timed.at[t];
        bool paired = trial->kind == TRIAL_MIX && !trial->failure;

        for (size_t i = 0; i < trial->condition->count; i++)
            paired &= trial->condition->members[i].role != ROLE_MEASURED ||
                      results_solo(results, trial, i);
        if (paired && !trial_is_whole(results, trial))
            warnings_add(arena, &summary->warnings, WARN_METRIC_MISSING,
                         "runs of %s are left out, since a first metric has another unit there "
                         "than alone. Give it a 'unit'",
                         condition_title(&scratch, trial->condition));
    }
}

void warn_of_coarseness(struct arena *arena, struct summary *summary)
{
    FOR_EACH_MIX (mix, summary)
        FOR_EACH_JUDGED (change, member, mix)
            if (change->judged.is_coarse)
                warnings_add_about(arena, &summary->warnings, WARN_COARSE, member->name,
                                   "prints '%s' with too few digits for a finding, and more rounds "
                                   "will not help. Widen --margin, or have it print more. For a "
                                   "count, set 'exact' in the metric",
                                   change->measure.name);
}
