#include "analysis/variants.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/mix.h"
#include "analysis/subject.h"

/* The same for all variants of a mix. */
static const char *family_of(struct arena *arena, const struct condition *condition)
{
    return arena_printf(arena, "%zu %s\n%s", condition->machine->number,
                        params_format(arena, *condition->params),
                        condition_names(arena, condition, SIZE_MAX, "\n"));
}

/* Of two copies of the workload, the first. */
static struct ranked_variant find_protected(const struct mix_summary *mix, struct subject subject)
{
    FOR_EACH_MEASURED (member, mix)
        if (subject_is_about(subject, member))
            return (struct ranked_variant){mix, member, .change = subject_change(subject, member)};
    return (struct ranked_variant){0};
}

static bool is_in_doubt(const struct ranked_variant *variant)
{
    return doubt_that_bars(variant->doubts) != NULL;
}

static int best_first(const void *left, const void *right)
{
    const struct ranked_variant *a = left;
    const struct ranked_variant *b = right;
    const double x = a->change->ratio.value;
    const double y = b->change->ratio.value;

    if (is_in_doubt(a) != is_in_doubt(b))
        return is_in_doubt(a) ? 1 : -1;
    return x != y ? (x > y) - (x < y) : (a->mix > b->mix) - (a->mix < b->mix);
}

static struct evidence evidence_in(const struct change *change)
{
    return change ? evidence_of(change->terms, 0) : (struct evidence){0};
}

/* Their paired ratio mostly shows that first. A tie must not contradict their intervals either. */
static bool is_worse(const struct results *results, const struct ranked_variant *variant,
                     const struct ranked_variant *other)
{
    SCOPED_ARENA(scratch);

    if (change_shown(variant->change).low > change_shown(other->change).high)
        return true;

    const struct mix_summary *against = mix_against(&scratch, results, variant->mix, other->mix);
    if (!against)
        return false;

    const struct looks looks = {
        evidence_in(change_in(against->planned, variant->mix, variant->member, variant->change)),
        evidence_in(change_in(against, variant->mix, variant->member, variant->change))};
    return looks_bounds(looks, RISK).low > 1;
}

/* A variant shares the rank above it unless it is shown to be worse than the best of that rank. */
static void rank(const struct results *results, struct ranking *ranking)
{
    struct ranked_variant *leader = ranking->at;

    qsort(ranking->at, ranking->count, sizeof *ranking->at, best_first);
    for (struct ranked_variant *v = ranking->at; v < ranking->at + ranking->count; v++) {
        if (is_in_doubt(v))
            return;
        if (v != leader && is_worse(results, v, leader))
            leader = v;
        v->rank = (size_t)(leader - ranking->at) + 1;
        v->tied = leader->tied = v != leader;
    }
}

const struct change *ranking_any_cost(struct ranking ranking, size_t position)
{
    for (const struct ranked_variant *v = ranking.at; v < ranking.at + ranking.count; v++)
        if (mix_cost(v->mix, position))
            return mix_cost(v->mix, position);
    return NULL;
}

struct estimate ranked_cost(const struct ranked_variant *variant, size_t position)
{
    const struct change *cost = mix_cost(variant->mix, position);

    if (!variant->mix->condition->variant)
        return (struct estimate){1, 1, 1};
    return cost ? cost->ratio : NO_ESTIMATE;
}

void variants_rank(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const char *protect = summary->results->study.protect;
    const struct subject subject = subject_in_results(&scratch, protect, summary->results);
    struct map positions = {0};

    FOR_EACH_MIX (mix, summary) {
        struct ranked_variant found = find_protected(mix, subject);

        if (found.change && isnan(found.change->ratio.value))
            warnings_add(arena, &summary->warnings, WARN_MISSING,
                         "%s is not ranked, since '%s' has no slowdown there",
                         condition_title(&scratch, mix->condition), protect);
        if (!found.change || isnan(found.change->ratio.value))
            continue;

        found.doubts = found.change->doubts;
        doubts_add(&found.doubts, mix->failures);
        if (is_in_doubt(&found))
            warnings_add(arena, &summary->warnings, WARN_MISSING,
                         "%s is not ranked, since a doubt (%s) may hide the slowdown of '%s' there",
                         condition_title(&scratch, mix->condition), doubt_that_bars(found.doubts),
                         protect);

        size_t *position =
            map_number(&scratch, &positions, text_key(family_of(&scratch, mix->condition)));
        if (!*position) {
            APPEND(arena, summary->rankings, summary->ranking_count, {0});
            *position = summary->ranking_count;
        }
        APPEND(arena, summary->rankings[*position - 1].at, summary->rankings[*position - 1].count,
               found);
    }
    for (size_t i = 0; i < summary->ranking_count; i++)
        rank(summary->results, &summary->rankings[i]);
    if (summary->count && !summary->ranking_count)
        warnings_add(arena, &summary->warnings, WARN_MISSING,
                     "nothing is ranked, since no mix has a slowdown of '%s'. It must be measured, "
                     "and above zero, both alone and in the mix",
                     protect);
}

static void pool_costs(struct arena *arena, const struct mix_summary *versus)
{
    for (const struct member_summary *first = versus->members;
         first < versus->members + versus->count; first++) {
        SCOPED_ARENA(scratch);
        struct change **copies = NULL;
        size_t count = 0;

        if (!first->cost || first != mix_first_copy(versus, first))
            continue;
        for (const struct member_summary *m = first; m < versus->members + versus->count; m++)
            if (m->cost && same(m->name, first->name))
                APPEND(&scratch, copies, count, m->cost);
        if (count > 1)
            changes_pool(arena, copies, count);
    }
}

/* The same for the copies of a background workload in all variants of a mix. */
static struct map_key cost_key(struct arena *arena, const struct mix_summary *mix, size_t position)
{
    return text_key(arena_printf(arena, "%s\n%s", family_of(arena, mix->condition),
                                 mix->members[position].name));
}

/* All variants of a mix go by one measure. A job that is held back may never print its metric. */
static void choose_costs(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct map without_metric = {0};

    FOR_EACH_MIX (mix, summary)
        for (size_t i = 0; mix->versus && i < mix->count; i++)
            if (mix->members[i].role == ROLE_BACKGROUND && !mix->versus->members[i].first_metric)
                map_add(&scratch, &without_metric, cost_key(&scratch, mix, i));
    FOR_EACH_MIX (mix, summary) {
        for (size_t i = 0; mix->versus && i < mix->count; i++) {
            struct member_summary *member = &mix->versus->members[i];

            member->cost = map_has(&without_metric, cost_key(&scratch, mix, i))
                               ? member->cpu_use
                               : member->first_metric;
        }
        if (mix->versus)
            pool_costs(arena, mix->versus);
    }
}

void variants_compare(struct arena *arena, struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct map defaults = {0};

    FOR_EACH_MIX (mix, summary) {
        void **plain =
            map_pointer(&scratch, &defaults, text_key(family_of(&scratch, mix->condition)));

        if (!mix->condition->variant)
            *plain = mix;
        else
            mix->plain = *plain;
        if (mix->plain)
            mix->versus = mix_against(arena, summary->results, mix, mix->plain);
        if (mix->versus)
            mix->versus->plain = mix->plain;
    }
    choose_costs(arena, summary);
}
