#include "analysis/judging.h"

#include <sys/param.h>

#include "analysis/moderation.h"
#include "analysis/overall.h"

static struct evidence evidence_in(const struct change *change)
{
    return change ? evidence_of(change->terms, change->alone_variance) : (struct evidence){0};
}

/* Ratios of one measure on one kind of machine are alike enough to share their noise. */
static void take_looks(struct pools *pools, const struct results *results,
                       const struct mix_summary *mix, const char *against)
{
    SCOPED_ARENA(scratch);
    const bool had_planned_look = results_had_planned_look(results, mix->condition);

    FOR_EACH_COMPARED (member, mix) {
        FOR_EACH_CHANGE (change, member) {
            struct looks *looks = &change->judged.looks;

            looks->latest = evidence_in(change);
            looks->latest.share = look_share(change->rounds);
            looks->planned = evidence_in(change_in(mix->planned, mix, member, change));
            looks->planned.share = had_planned_look ? PLANNED_LOOK_SHARE : 0;
            if (!change->pooled_with)
                pools_add(pools,
                          arena_printf(&scratch, "%zu %s %s", mix->condition->machine->number,
                                       against, change->measure.name),
                          member->name, looks);
        }
    }
}

static void bound_the_unjudged(const struct mix_summary *mix, double risk)
{
    FOR_EACH_COMPARED (member, mix) {
        FOR_EACH_CHANGE (change, member) {
            if (change->pooled_with)
                change->judged = change->pooled_with->judged;
            else if (!change->judged.finding)
                change->judged.bounds = looks_bounds(change->judged.looks, risk);
        }
    }
}

void summary_judge(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;
    struct pools pools = {.arena = &scratch};
    struct family family = {0};

    FOR_EACH_MIX (mix, summary) {
        take_looks(&pools, results, mix, "alone");
        if (mix->versus)
            take_looks(&pools, results, mix->versus, "default");
        FOR_EACH_MEASURED (member, mix)
            FOR_EACH_CHANGE (change, member)
                if (summary_judges(summary, member, change))
                    family_add(&scratch, &family, &change->judged);
    }
    summary->comparisons = family.count;
    overalls_find(arena, summary);
    overalls_enrol(summary->victims, "victims", &pools, &family);
    overalls_enrol(summary->aggressors, "aggressors", &pools, &family);
    pools_moderate(&pools);
    family_judge(family, results_margin(results));
    FOR_EACH_MIX (mix, summary) {
        /* They stand beside the slowdowns, and so are as wide. */
        bound_the_unjudged(mix, RISK / (double)MAX(family.count, 1));
        /* These are what a gate passes by, which needs no allowance for their number. */
        if (mix->versus)
            bound_the_unjudged(mix->versus, RISK);
    }
}

void summary_count_findings(struct summary *summary)
{
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_JUDGED (change, member, mix) {
            judgement_heed(&change->judged, change->doubts);
            if (!change->pooled_with)
                summary->findings[change->judged.finding]++;
            summary->rounds_needed = MAX(summary->rounds_needed, change->judged.rounds_needed);
        }
    }
    overalls_conclude(summary->victims, results_margin(summary->results));
    overalls_conclude(summary->aggressors, results_margin(summary->results));
}
