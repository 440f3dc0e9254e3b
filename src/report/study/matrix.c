#include "report/study/matrix.h"

struct mixes mixes_like(const struct summary *summary, struct mix_summary *first, bool in_params)
{
    const struct mix_summary *end = first;

    while (end < summary->mixes + summary->count &&
           end->condition->machine == first->condition->machine &&
           (!in_params || conditions_share_setting(end->condition, first->condition)))
        end++;
    return (struct mixes){first, (size_t)(end - first)};
}

bool mixes_lack_baselines(struct mixes mixes)
{
    FOR_EACH_MIX (mix, &mixes)
        if (mix_lacks_baselines(mix))
            return true;
    return false;
}

bool mixes_have_baselines(struct mixes mixes)
{
    FOR_EACH_MIX (mix, &mixes)
        if (!mix_lacks_baselines(mix))
            return true;
    return false;
}

const char *setting_of(struct arena *arena, const struct condition *condition)
{
    return params_format(arena, condition->variant ? params_with(arena, *condition->params,
                                                                 "variant", condition->variant)
                                                   : *condition->params);
}

bool matrix_of(struct arena *arena, const struct summary *summary, struct mixes group,
               struct matrix *matrix)
{
    const struct member_summary *pair[2];

    *matrix = summary->matrix;
    if (matrix->cells)
        return true;
    FOR_EACH_MIX (mix, &group)
        if (!mix_pair(mix, pair) || !pair[0]->slowdown->judged.finding ||
            !pair[1]->slowdown->judged.finding)
            return false;
    /* Pairs that are mostly missing make no matrix. */
    return group.count > 1 && matrix_fill(arena, matrix, group.mixes, group.count) &&
           matrix->names.count * matrix->names.count <= 16 * group.count;
}

const char *matrix_text(struct arena *arena, const struct matrix_cell *cell)
{
    if (!cell_is_known(cell))
        return "- ";
    return arena_printf(arena,
                        cell->predicted                       ? "~%.2f "
                        : cell->finding == FINDING_UNDECIDED  ? "(%.2f)"
                        : cell->finding == FINDING_NEGLIGIBLE ? "=%.2f "
                                                              : "%.2f ",
                        cell->slowdown.value);
}
