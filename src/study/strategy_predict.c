/* --predict: only the pairs that the prediction asks for. One round is enough to choose them by. */
#include "base/utf8.h"
#include "study/strategy.h"

static bool is_wanted(const struct study_options *options)
{
    return options->choice.predict;
}

/* The workload that the user gave first has the first slot. */
static struct named_mix mix_of(struct arena *arena, const struct design *design,
                               const struct matrix *matrix, struct pair pair)
{
    const size_t positions[] = {pair.a, pair.b};
    struct named_mix mix = {.params = design->points->params};

    FOR_EACH_WORKLOAD (workload, design->points->pool)
        for (size_t i = 0; i < COUNT_OF(positions); i++)
            if (same(utf8_repair(arena, workload->name), matrix->names.at[positions[i]]))
                strings_add(arena, &mix.workloads, workload->name);
    return mix;
}

static bool add_mixes(struct arena *arena, struct design *design, const struct summary *summary,
                      struct error *err)
{
    const struct pair_list next = summary->prediction.next;

    for (size_t i = 0; i < next.count; i++) {
        SCOPED_ARENA(scratch);

        if (!design_add_mix(arena, design, mix_of(&scratch, design, &summary->matrix, next.at[i]),
                            err))
            return false;
    }
    return true;
}

static size_t expected_mixes(const struct design *design)
{
    size_t count = 0;

    FOR_EACH_WORKLOAD (workload, design->points->pool)
        count += workload_is_measured(workload);

    const size_t checks = prediction_check_pairs(count);
    return checks ? count + PREDICTION_PROBES * (count - 2) + checks : count * (count + 1) / 2;
}

const struct strategy predict_strategy = {
    .is_wanted = is_wanted,
    .add_mixes = add_mixes,
    .expected_mixes = expected_mixes,
};
