#include "analysis/input_history.h"

void input_histories_add(struct arena *arena, struct input_histories *histories,
                         const struct study_tag *tag)
{
    for (const struct input *input = tag->inputs; input < tag->inputs + tag->input_count; input++) {
        size_t *position = map_number(arena, &histories->positions, text_key(input->path));

        if (!*position) {
            APPEND(arena, histories->at, histories->count,
                   {.path = arena_strdup(arena, input->path)});
            *position = histories->count;
        }

        struct input_history *history = &histories->at[*position - 1];
        history->changes += !input->fingerprint;
        /* A run that failed gives no figure, and may have failed for want of a sound input. */
        if (!input->fingerprint || tag->failure ||
            (history->fingerprint && same(history->fingerprint, input->fingerprint)))
            continue;
        history->differs |= history->fingerprint != NULL;
        history->fingerprint = arena_strdup(arena, input->fingerprint);
    }
}

bool input_varied(const struct input_history *history)
{
    return history->differs && history->changes < CHANGES_OF_OUTPUT;
}
