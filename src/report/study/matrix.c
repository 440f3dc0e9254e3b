#include "report/study/matrix.h"

struct mixes mixes_like(const struct summary *summary, struct mix_summary *first, bool in_params)
{
    const struct mix_summary *end = first;

    while (end < summary->mixes + summary->count &&
           end->condition->machine == first->condition->machine &&
           (!in_params || (end->condition->params == first->condition->params &&
                           end->condition->variant == first->condition->variant)))
        end++;
    return (struct mixes){first, (size_t)(end - first)};
}

const char *setting_of(struct arena *arena, const struct condition *condition)
{
    return params_format(arena, condition->variant ? params_with(arena, *condition->params,
                                                                 "variant", condition->variant)
                                                   : *condition->params);
}

static bool pair_of(const struct mix_summary *mix, const struct member_summary **pair)
{
    size_t count = 0;

    FOR_EACH_MEASURED (member, mix)
        if (count++ < 2)
            pair[count - 1] = member;
    return count == 2;
}

static size_t position_of(struct arena *arena, struct matrix *matrix, struct names *positions,
                          const char *name)
{
    size_t *position = names_entry(arena, positions, name);

    if (!*position) {
        strings_add(arena, &matrix->names, name);
        *position = matrix->names.count;
    }
    return *position - 1;
}

bool matrix_of(struct arena *arena, struct mixes group, struct matrix *matrix)
{
    const struct member_summary *pair[2];
    struct names positions = {0};

    *matrix = (struct matrix){0};
    FOR_EACH_MIX (mix, &group) {
        if (!pair_of(mix, pair) || !pair[0]->slowdown->judged.finding ||
            !pair[1]->slowdown->judged.finding)
            return false;
        for (size_t i = 0; i < 2; i++)
            position_of(arena, matrix, &positions, pair[i]->name);
    }

    /* Pairs that are mostly missing make no matrix. */
    const size_t side = matrix->names.count;
    if (group.count < 2 || side * side > 16 * group.count)
        return false;
    matrix->cells = NEW_ARRAY(arena, struct matrix_cell, side * side);
    FOR_EACH_MIX (mix, &group) {
        for (size_t i = 0; i < 2 && pair_of(mix, pair); i++) {
            const struct change *slowdown = pair[i]->slowdown;
            struct matrix_cell *cell =
                &matrix->cells[position_of(arena, matrix, &positions, pair[i]->name) * side +
                               position_of(arena, matrix, &positions, pair[!i]->name)];

            /* Beside itself, a workload had two slowdowns in the first method. The worse is shown.
             */
            if (slowdown->ratio.value > cell->slowdown.value)
                *cell = (struct matrix_cell){change_shown(slowdown), slowdown->judged.finding,
                                             pair[i]->doubts};
        }
    }
    return true;
}

const char *matrix_text(struct arena *arena, const struct matrix_cell *cell)
{
    if (cell->slowdown.value == 0)
        return "- ";
    return arena_printf(arena,
                        cell->finding == FINDING_UNDECIDED    ? "(%.2f)"
                        : cell->finding == FINDING_NEGLIGIBLE ? "=%.2f "
                                                              : "%.2f ",
                        cell->slowdown.value);
}
