#include "analysis/slowdown.h"

#include <math.h>

struct slowdowns slowdowns_judged(struct arena *arena, const struct mix_summary *mixes,
                                  size_t count)
{
    struct slowdowns all = {0};

    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++)
        FOR_EACH_JUDGED (change, member, mix)
            if (!change->pooled_with)
                APPEND(arena, all.at, all.count, {mix, member, change});
    return all;
}

/* The summary stays as it is, so these get copies. */
static void judge_the_unjudged(struct arena *arena, struct slowdowns all, double margin)
{
    struct family family = {0};

    for (struct slowdown *s = all.at; s < all.at + all.count; s++) {
        if (s->change->judged.finding)
            continue;

        struct change *copy = arena_copy(arena, s->change, 1, sizeof *copy);
        family_add(arena, &family, &copy->judged);
        s->change = copy;
    }
    family_judge(family, margin);
}

static bool is_slowdown(const struct change *change)
{
    return change && !isnan(change->ratio.value) && !change->pooled_with &&
           (change->judged.finding || !doubts_have(change->doubts, WARN_UNLIKE_WORK));
}

struct slowdowns slowdowns_of_measure(struct arena *arena, const struct summary *summary,
                                      const struct mix_summary *mixes, size_t count,
                                      struct subject subject)
{
    struct slowdowns all = {0};

    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++) {
        FOR_EACH_MEASURED (member, mix) {
            const struct change *change = subject_change(subject, member);

            if ((!subject.workload || subject_is_about(subject, member)) && is_slowdown(change))
                APPEND(arena, all.at, all.count, {mix, member, change});
        }
    }
    judge_the_unjudged(arena, all, results_margin(summary->results));
    return all;
}

const char *slowdown_label_along(struct arena *arena, struct slowdown slowdown, struct swept swept)
{
    const struct mix_summary *mix = slowdown.mix;
    const struct params *params = mix->condition->params;
    const struct measure *measure = &slowdown.change->measure;
    struct strings others = {0};
    struct strings parts = {0};
    bool twin = false;

    for (const struct member_summary *other = mix->members; other < mix->members + mix->count;
         other++) {
        if (strings_have(swept.copied, other->name) &&
            (other != mix_first_copy(mix, other) || same(other->name, slowdown.member->name)))
            continue;
        if (other != slowdown.member && other->role != ROLE_SERVICE)
            strings_add(arena, &others, other->name);
        twin |= other < slowdown.member && same(other->name, slowdown.member->name);
    }
    strings_add(
        arena, &parts,
        arena_printf(arena, "%s%s%s%s%s", slowdown.member->name, twin ? " (2nd)" : "",
                     measure_is_of_time(measure) ? "" : arena_concat(arena, " ", measure->name),
                     others.count ? " beside " : "", members_title(arena, others)));
    for (size_t i = 0; i < params->names.count; i++)
        if (i != swept.parameter)
            strings_add(arena, &parts,
                        arena_printf(arena, "%s=%s", params->names.at[i], params->values.at[i]));
    if (mix->condition->variant)
        strings_add(arena, &parts, mix->condition->variant);
    return strings_join(arena, parts, ", ");
}

const char *slowdown_label(struct arena *arena, struct slowdown slowdown)
{
    return slowdown_label_along(arena, slowdown, (struct swept){.parameter = SIZE_MAX});
}

struct doubts slowdown_doubts(struct slowdown slowdown)
{
    struct doubts doubts = slowdown.change->doubts;

    if (slowdown.change == slowdown.member->slowdown)
        doubts_add(&doubts, slowdown.member->doubts);
    return doubts;
}
