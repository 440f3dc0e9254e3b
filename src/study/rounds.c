#include "study/rounds.h"

#include <sys/param.h>

#include "analysis/looks.h"
#include "analysis/summarize.h"

struct rounds rounds_begin(struct arena *arena, const struct design *design,
                           const struct results *results)
{
    return (struct rounds){arena, design, schedule_done(arena, results),
                           .look = design->options.rounds};
}

/* Requirements say what is to be decided. Without any, all findings are. */
static bool is_undecided(const struct summary *summary, const struct member_summary *member)
{
    const size_t gates = summary->results->requirements.count;

    for (const struct gate *gate = summary->gates; gate < summary->gates + gates; gate++)
        for (size_t i = 0; gate->answer == ANSWER_UNKNOWN && !gate->obstacle && i < gate->count;
             i++)
            if (gate->checks[i].member == member && gate->checks[i].answer == ANSWER_UNKNOWN)
                return true;
    FOR_EACH_CHANGE (change, member)
        if (!gates && change->judged.finding == FINDING_UNDECIDED)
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
                                    NEW_ARRAY(rounds->arena, bool, design->baseline_count)};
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

    if (rounds->next == rounds->look) {
        if (!options_adapt(options) || !look(rounds, results))
            return false;
        rounds->gave_up = rounds->next >= options->most_rounds;
    }
    if (rounds->gave_up)
        return false;
    *schedule =
        schedule_round(arena, rounds->design, &rounds->done, rounds->next++, rounds->selection);
    return true;
}
