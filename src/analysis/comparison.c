#include "analysis/comparison.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/assessment.h"

/* The order of a sweep's parameters never matters; that of the workloads only `in_order`. */
static const char *key_of(struct arena *arena, const struct condition *mix, bool in_order,
                          bool by_hardware)
{
    struct strings parts = {0};

    for (size_t i = 0; i < mix->count; i++)
        strings_add(arena, &parts,
                    arena_printf(arena, "%zu %s", in_order ? i : 0, mix->members[i].name));
    for (size_t i = 0; i < mix->params->names.count; i++)
        strings_add(
            arena, &parts,
            arena_printf(arena, "{%s} %s", mix->params->names.at[i], mix->params->values.at[i]));
    strings_sort(parts);
    strings_add(arena, &parts, condition_variant(mix));
    strings_add(arena, &parts, by_hardware ? mix->machine->label : "");
    return strings_join(arena, parts, "\n");
}

/* For each old mix, the new one or NULL. */
static const struct mix_summary **match_mixes(struct arena *arena, const struct summary *old,
                                              const struct summary *new)
{
    const bool by_hardware =
        old->results->catalogue.machine_count > 1 || new->results->catalogue.machine_count > 1;
    const struct mix_summary **matches = NEW_ARRAY(arena, const struct mix_summary *, old->count);
    bool *taken = NEW_ARRAY(arena, bool, new->count);

    for (int in_order = 1; in_order >= 0; in_order--) {
        struct map unmatched = {0};

        for (size_t i = 0; i < new->count; i++)
            if (!taken[i])
                *map_number(arena, &unmatched,
                            text_key(key_of(arena, new->mixes[i].condition, in_order,
                                            by_hardware))) = i + 1;
        for (size_t i = 0; i < old->count; i++) {
            const size_t position = map_find_number(
                &unmatched,
                text_key(key_of(arena, old->mixes[i].condition, in_order, by_hardware)));

            if (!matches[i] && position && !taken[position - 1]) {
                matches[i] = &new->mixes[position - 1];
                taken[position - 1] = true;
            }
        }
    }
    return matches;
}

/* Of copies, the first goes with the first, and so on. Its change is NULL if there is none. */
static struct slowdown counterpart(struct slowdown old, const struct mix_summary *mix)
{
    const struct measure *measure = &old.change->measure;
    size_t copy = 0;

    for (const struct member_summary *other = old.mix->members; other < old.member; other++)
        copy += same(other->name, old.member->name);
    FOR_EACH_MEASURED (member, mix) {
        if (!same(member->name, old.member->name) || copy--)
            continue;

        const bool both_by_time =
            measure_is_of_time(measure) && measure_is_of_time(&member->slowdown->measure);
        const struct change *change =
            both_by_time ? member->slowdown : member_change_like(member, measure);
        if (change && !isnan(change->ratio.value) &&
            (both_by_time || change->measure.higher_is_better == measure->higher_is_better))
            return (struct slowdown){mix, member, change};
    }
    return (struct slowdown){0};
}

/* Tells a slowdown from the others of its summary. Pooled copies have one. */
static const char *key_of_slowdown(struct arena *arena, struct slowdown slowdown)
{
    const struct member_summary *member = slowdown.member;
    const struct measure *measure = &slowdown.change->measure;

    if (slowdown.change->pooled_with)
        member = mix_first_copy(slowdown.mix, member);
    return arena_printf(arena, "%zu %td %d %s", slowdown.mix->condition->id,
                        member - slowdown.mix->members, measure->kind, measure->name);
}

static void match_slowdowns(struct arena *arena, struct comparison *c)
{
    SCOPED_ARENA(scratch);
    const struct mix_summary **matches = match_mixes(&scratch, c->old, c->new);
    const struct slowdowns olds = slowdowns_judged(&scratch, c->old->mixes, c->old->count);
    const struct slowdowns news = slowdowns_judged(&scratch, c->new->mixes, c->new->count);
    struct map matched = {0};

    for (const struct slowdown *old = olds.at; old < olds.at + olds.count; old++) {
        const struct mix_summary *mix = matches[old->mix - c->old->mixes];
        const struct slowdown new = mix ? counterpart(*old, mix) : (struct slowdown){0};

        if (new.change) {
            APPEND(arena, c->changes, c->count, {*old, .new = new});
            map_add(&scratch, &matched, text_key(key_of_slowdown(&scratch, new)));
        } else {
            APPEND(arena, c->only_old.at, c->only_old.count, *old);
        }
    }
    for (size_t i = 0; i < news.count; i++)
        if (!map_has(&matched, text_key(key_of_slowdown(&scratch, news.at[i]))))
            APPEND(arena, c->only_new.at, c->only_new.count, news.at[i]);
}

/* Only on the same hardware do the values themselves say anything about the programs. */
static void add_values(struct arena *arena, struct comparison *c)
{
    SCOPED_ARENA(scratch);
    struct map baselines = {0};

    for (size_t i = 0; i < c->slowdown_count; i++) {
        const struct slowdown old = c->changes[i].old, new = c->changes[i].new;
        const char *baseline =
            arena_printf(&scratch, "%zu %s", new.member->alone->id, new.change->measure.name);

        if (!same(old.mix->condition->machine->label, new.mix->condition->machine->label))
            continue;
        if (!same(old.change->measure.unit, new.change->measure.unit) ||
            metric_changed_scale(old.change->after, old.change->own_values.rounding,
                                 new.change->after, new.change->own_values.rounding)) {
            c->obstacle = arena_printf(arena, "'%s' has another unit in the new study",
                                       new.change->measure.name);
            continue;
        }
        if (map_add(&scratch, &baselines, text_key(baseline)))
            APPEND(arena, c->changes, c->count, {old, new, .what = COMPARED_ALONE});
        APPEND(arena, c->changes, c->count, {old, new, .what = COMPARED_IN_MIX});
    }
}

double compared_value(enum compared what, const struct change *change)
{
    if (what == COMPARED_SLOWDOWN)
        return change->ratio.value;
    return what == COMPARED_ALONE ? change->before : change->after;
}

static struct evidence evidence_in(enum compared what, const struct change *change)
{
    SCOPED_ARENA(scratch);
    const struct looks looks = change->judged.looks;
    const bool is_as_planned = looks.planned.share > 0 && looks.planned.rounds == change->rounds;
    const struct evidence slowdown = is_as_planned ? looks.planned : looks.latest;
    const struct paired_values values = change->paired;

    if (what == COMPARED_SLOWDOWN)
        return evidence_across_runs(slowdown);

    const struct sample terms =
        terms_of_log_ratio(&scratch, what == COMPARED_ALONE ? values.before : values.after, NULL,
                           values.count, values.repetitions);
    /* A round has two runs alone. No baseline cancels a slow day of the machine here. */
    struct evidence value =
        evidence_across_studies(terms, change->alone_variance / (what == COMPARED_ALONE ? 2 : 1));
    value.share = slowdown.share;
    if (change->measure.higher_is_better)
        value.mean = -value.mean;
    return value;
}

static void judge(struct comparison *c)
{
    SCOPED_ARENA(scratch);
    struct family family = {0};

    for (struct slowdown_change *s = c->changes; s < c->changes + c->count; s++) {
        struct evidence evidence = evidence_of_change(evidence_in(s->what, s->old.change),
                                                      evidence_in(s->what, s->new.change));

        s->judged.looks.latest = evidence;
        family_add(&scratch, &family, &s->judged);
        evidence.share = 1;
        s->ratio = evidence_bounds(evidence, RISK);
        doubts_add(&s->doubts, s->old.change->doubts);
        doubts_add(&s->doubts, s->new.change->doubts);
    }
    family_judge(family, c->margin);
    for (struct slowdown_change *s = c->changes; s < c->changes + c->count; s++) {
        /* More rounds in one study alone may never decide it. */
        s->judged.rounds_needed = 0;
        judgement_heed(&s->judged, s->doubts);
        if (doubts_have(s->doubts, WARN_UNSETTLED))
            judgement_withhold(&s->judged, WARN_UNSETTLED);
        c->findings[s->judged.finding]++;
    }
}

static const char *obstacle_of(struct arena *arena, const struct comparison *c)
{
    if (c->obstacle)
        return c->obstacle;
    if (c->only_old.count)
        return arena_printf(arena, "the new study lacks %zu slowdown%s of the old",
                            c->only_old.count, plural(c->only_old.count));
    if (summary_obstacle(arena, c->new))
        return arena_concat(arena, "in the new study, ", summary_obstacle(arena, c->new));
    if (summary_obstacle(arena, c->old))
        return arena_concat(arena, "in the old study, ", summary_obstacle(arena, c->old));
    for (size_t i = 0; i < c->count; i++)
        if (doubt_that_bars(c->changes[i].doubts))
            return arena_printf(arena, "a number is in doubt (%s)",
                                doubt_that_bars(c->changes[i].doubts));
    return c->count ? NULL : "there is nothing to compare";
}

static void check_limit(struct arena *arena, struct comparison *c)
{
    const struct requirement limit = {
        .is_upper = true, .allows_equal = true, .limit = 1 + c->limit};

    c->obstacle = obstacle_of(arena, c);
    c->answer = c->obstacle ? ANSWER_UNKNOWN : ANSWER_HOLDS;
    for (struct slowdown_change *s = c->changes; s < c->changes + c->count; s++) {
        s->answer = requirement_answer(&limit, s->judged.bounds, s->doubts);
        c->answer = MAX(c->answer, s->answer);
    }
}

static void pass_on(struct arena *arena, struct comparison *c, const char *which,
                    const struct summary *summary)
{
    for (size_t i = 0; i < summary->failure_count; i++)
        warnings_add(arena, &c->warnings, WARN_MISSING, "%s study: %s failed: %s", which,
                     summary->failures[i].what, summary->failures[i].why);
    for (size_t i = 0; i < summary->warnings.count; i++) {
        struct warning warning = summary->warnings.at[i];

        warning.text = arena_printf(arena, "%s study: %s", which, warning.text);
        APPEND(arena, c->warnings.at, c->warnings.count, warning);
    }
}

struct comparison comparison_of(struct arena *arena, const struct summary *old,
                                const struct summary *new, struct comparison_rules rules)
{
    struct comparison c = {old, new, .margin = rules.margin, .limit = rules.limit};

    match_slowdowns(arena, &c);
    c.slowdown_count = c.count;
    if (!rules.slowdowns_only &&
        results_are_switched(old->results) != results_are_switched(new->results))
        c.obstacle = "only one study is a switchback, so only their slowdowns can be compared. Add "
                     "--slowdowns-only";
    else if (!rules.slowdowns_only)
        add_values(arena, &c);
    judge(&c);
    if (!isnan(c.limit))
        check_limit(arena, &c);
    c.differences = differences_between(arena, old->results, new->results, &c.difference_count);
    for (const struct difference *d = c.differences; d < c.differences + c.difference_count; d++)
        warnings_add(arena, &c.warnings, WARN_UNLIKE_STUDIES,
                     "the studies differ in %s: %s, and now %s", d->what, d->old, d->new);
    pass_on(arena, &c, "old", old);
    pass_on(arena, &c, "new", new);
    return c;
}
