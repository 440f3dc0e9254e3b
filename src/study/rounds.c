#include "study/rounds.h"

#include <sys/param.h>

#include "analysis/looks.h"
#include "analysis/summarize.h"
#include "study/strategy.h"

struct rounds rounds_begin(struct arena *arena, struct design *design,
                           const struct results *results)
{
    return (struct rounds){arena, design, schedule_done(arena, design, results),
                           .look = design->options.rounds};
}

/* Selects the mixes that need more rounds. Gives why one of them does, or NULL if none does. */
static const char *look(struct rounds *rounds, const struct results *results)
{
    SCOPED_ARENA(scratch);
    const struct design *design = rounds->design;
    const struct summary summary = summary_of(&scratch, results);
    struct selection *selection = &rounds->selection;
    const char *shortfall = NULL;

    *selection = (struct selection){.is_chosen = true};
    FOR_EACH_MIX (mix, &summary) {
        const struct trial *trial = design_mix(design, (uint64_t)mix->condition->mix);
        size_t measured = 0;

        FOR_EACH_MEASURED (member, mix) {
            const char *need = strategies_need_more(&design->options, &summary, mix, member);

            if (need && trial && measured < trial->baseline_count) {
                map_add(rounds->arena, &selection->mixes, NUMBER_KEY(trial->id));
                map_add(rounds->arena, &selection->twice, NUMBER_KEY(trial->baselines[measured]));
                shortfall = need;
            }
            measured++;
        }
    }
    rounds->look = MIN(look_after(rounds->look), design->options.most_rounds);
    return shortfall;
}

/* Mixes that are added later join this round, and share the baselines that it has run by then. */
static struct schedule schedule_first_round(struct arena *arena, struct rounds *rounds)
{
    const struct schedule schedule =
        schedule_round(arena, rounds->design, &rounds->done, 0, &rounds->selection);

    for (const struct planned_run *run = schedule.at; run < schedule.at + schedule.count; run++) {
        if (run->kind == TRIAL_MIX)
            map_add(rounds->arena, &rounds->done, NUMBER_KEY(0, run->trial->id));
        else
            map_add(rounds->arena, &rounds->selection.have_run, NUMBER_KEY(run->trial->id));
    }
    rounds->next = 1;
    return schedule;
}

/* Each round is a new one, so an attempt goes on after the last that any has begun. */
static enum rounds_state steer(struct arena *arena, struct rounds *rounds,
                               const struct results *results, struct schedule *schedule)
{
    SCOPED_ARENA(scratch);
    const struct design *design = rounds->design;
    const struct strategy *strategy = strategy_that_steers(&design->options);
    const struct summary summary = summary_of(&scratch, results);
    struct selection selection = {.is_chosen = true};

    strategy->choose(&scratch, design, &summary, rounds->next == 0, &selection);
    rounds->next = MAX(rounds->next, results_rounds_begun(results));
    if (!selection.mixes.count)
        return ROUNDS_OVER;
    if (rounds->next >= design->options.most_rounds) {
        rounds->shortfall = strategy->shortfall;
        return ROUNDS_OVER;
    }
    rounds->round = rounds->next++;
    *schedule = schedule_round(arena, design, &rounds->done, rounds->round, &selection);
    return ROUNDS_GO_ON;
}

enum rounds_state rounds_next(struct arena *arena, struct rounds *rounds,
                              const struct results *results, struct schedule *schedule,
                              struct error *err)
{
    struct design *design = rounds->design;
    const size_t mixes_before = design->mix_count;

    if (strategy_that_steers(&design->options))
        return steer(arena, rounds, results, schedule);
    if (rounds->next == 1 && !strategies_add_mixes(rounds->arena, design, results, err))
        return ROUNDS_FAILED;
    if (rounds->next == 0 || design->mix_count > mixes_before) {
        *schedule = schedule_first_round(arena, rounds);
        return ROUNDS_GO_ON;
    }
    rounds->selection.have_run = (struct map){0};
    if (rounds->next == rounds->look) {
        const char *shortfall = strategies_look(&design->options) ? look(rounds, results) : NULL;

        if (!shortfall || rounds->next >= design->options.most_rounds) {
            rounds->shortfall = shortfall;
            return ROUNDS_OVER;
        }
    }
    rounds->round = rounds->next++;
    *schedule = schedule_round(arena, design, &rounds->done, rounds->round, &rounds->selection);
    return ROUNDS_GO_ON;
}
