#include "analysis/input_history.h"

void input_histories_add(struct arena *arena, struct input_histories *histories,
                         struct inputs inputs, bool run_failed)
{
    for (const struct input *input = inputs.at; input < inputs.at + inputs.count; input++) {
        size_t *position = map_number(arena, &histories->positions, text_key(input->path));

        if (!*position) {
            APPEND(arena, histories->at, histories->count, {.path = input->path});
            *position = histories->count;
        }

        struct input_history *history = &histories->at[*position - 1];
        history->changes += !input->fingerprint;
        /* A run that failed gives no number, and may have failed for want of a sound input. */
        if (!input->fingerprint || run_failed ||
            (history->fingerprint && same(history->fingerprint, input->fingerprint)))
            continue;
        history->differs |= history->fingerprint != NULL;
        history->fingerprint = input->fingerprint;
    }
}

bool input_varied(const struct input_history *history)
{
    return history->differs && history->changes < CHANGES_OF_OUTPUT;
}
