#include "study/rounds.h"

#include <sys/param.h>

#include "analysis/looks.h"
#include "analysis/summarize.h"
#include "base/utf8.h"

struct rounds rounds_begin(struct arena *arena, const struct design *design,
                           const struct results *results)
{
    struct rounds rounds = {arena, design, schedule_done(arena, results),
                            .look = design->options.rounds};

    if (!design->options.choice.predict)
        return rounds;
    rounds.have_solo = NEW_ARRAY(arena, bool, design->baseline_count);
    rounds.selection.mixes = NEW_ARRAY(arena, bool, design->mix_count);
    for (size_t m = 0; m < design->mix_count; m++)
        rounds.selection.mixes[m] = design->mixes[m].wanted;
    FOR_EACH_STORED (trial, results)
        if (trial->kind == TRIAL_MIX)
            rounds.selection.mixes[trial->condition->mix] = true;
    return rounds;
}

/* The pairs that the prediction asks for, and that have not been tried. NULL if there are none. */
static bool *choose_pairs(struct arena *arena, struct rounds *rounds, const struct results *results)
{
    SCOPED_ARENA(scratch);
    const struct design *design = rounds->design;
    struct summary summary = summary_of(&scratch, results);
    const struct pair_list next = summary.prediction.next;
    struct map asked = {0};
    bool *chosen = NULL;

    for (const struct pair *pair = next.at; pair < next.at + next.count; pair++)
        *map_pointer(&scratch, &asked, NUMBER_KEY(pair->a + 1, pair->b + 1)) = rounds;
    for (size_t m = 0; m < design->mix_count; m++) {
        size_t places[2] = {0};

        for (size_t i = 0; i < 2 && design->mixes[m].baseline_count == 2; i++)
            places[i] = map_find_number(
                &summary.matrix.positions,
                text_key(utf8_repair(
                    &scratch,
                    design->baselines[design->mixes[m].baselines[i]].plan.workloads->name)));
        if (rounds->selection.mixes[m] ||
            !map_find_pointer(&asked,
                              NUMBER_KEY(MIN(places[0], places[1]), MAX(places[0], places[1]))))
            continue;
        chosen = chosen ? chosen : NEW_ARRAY(arena, bool, design->mix_count);
        chosen[m] = rounds->selection.mixes[m] = true;
    }
    return chosen;
}

/* One round is enough to choose by. The others then share their baselines among all the pairs. */
static bool next_step(struct arena *arena, struct rounds *rounds, const struct results *results,
                      struct schedule *schedule)
{
    bool *mixes = rounds->next ? choose_pairs(arena, rounds, results) : rounds->selection.mixes;

    if (!mixes)
        return false;
    *schedule = schedule_round(arena, rounds->design, &rounds->done, 0,
                               (struct selection){mixes, .have_solo = rounds->have_solo});
    for (size_t i = 0; i < schedule->count; i++)
        if (schedule->at[i].kind == TRIAL_SOLO)
            rounds->have_solo[schedule->at[i].trial - rounds->design->baselines] = true;
    rounds->next = 1;
    return true;
}

/* Requirements say what is to be decided. Without any, all findings are. */
static bool is_undecided(const struct summary *summary, const struct member_summary *member)
{
    const size_t assessments = summary->results->requirements.count;

    for (const struct assessment *assessment = summary->assessments;
         assessment < summary->assessments + assessments; assessment++)
        for (size_t i = 0;
             assessment->answer == ANSWER_UNKNOWN && !assessment->obstacle && i < assessment->count;
             i++)
            if (assessment->checks[i].member == member &&
                assessment->checks[i].answer == ANSWER_UNKNOWN)
                return true;
    FOR_EACH_CHANGE (change, member)
        if (!assessments && judgement_is_open(&change->judged))
            return true;
    return false;
}

/* False if no mix needs more. */
static bool look(struct rounds *rounds, const struct results *results)
{
    SCOPED_ARENA(scratch);
    const struct design *design = rounds->design;
    const struct summary summary = summary_of(&scratch, results);
    struct selection *selection = &rounds->selection;
    bool any = false;

    *selection = (struct selection){NEW_ARRAY(rounds->arena, bool, design->mix_count),
                                    NEW_ARRAY(rounds->arena, bool, design->baseline_count), NULL};
    FOR_EACH_MIX (mix, &summary) {
        const size_t *baseline = design->mixes[mix->condition->mix].baselines;

        FOR_EACH_MEASURED (member, mix) {
            if ((design->options.decide && is_undecided(&summary, member)) ||
                member_is_imprecise(member, design->options.precision))
                any = selection->mixes[mix->condition->mix] = selection->controls[*baseline] = true;
            baseline++;
        }
    }
    rounds->look = MIN(look_after(rounds->look), design->options.most_rounds);
    return any;
}

bool rounds_next(struct arena *arena, struct rounds *rounds, const struct results *results,
                 struct schedule *schedule)
{
    const struct study_options *options = &rounds->design->options;

    if (rounds->have_solo && next_step(arena, rounds, results, schedule))
        return true;
    rounds->have_solo = NULL;
    if (rounds->next == rounds->look) {
        if (!options_adapt(options) || !look(rounds, results))
            return false;
        rounds->gave_up = rounds->next >= options->most_rounds;
    }
    if (rounds->gave_up)
        return false;
    rounds->round = rounds->next++;
    *schedule =
        schedule_round(arena, rounds->design, &rounds->done, rounds->round, rounds->selection);
    return true;
}
