#include "config/origin.h"

#include "base/file.h"
#include "base/secrets.h"
#include "config/experiment_copy.h"

/* The name and the expression of a metric are no secret, whatever they look like. */
const char *origin_word(struct arena *arena, const struct option_use *use, struct strings *found)
{
    const char *word = option_use_word(arena, use);

    if (same(use->option->name, "metric") || same(use->option->name, "throughput"))
        return word;
    return secrets_mask_words(arena, (struct strings){&word, 1}, found).at[0];
}

/* If the working directory moves, a file within it moves along. */
static const char *portable_path(struct arena *arena, const char *path)
{
    const char *here = path_resolved(arena, ".");
    const char *within = here ? after_prefix(path, arena_concat(arena, here, "/")) : NULL;

    return within ? within : path;
}

static struct strings arguments_of(struct arena *arena, const struct invocation *invocation,
                                   struct strings *found)
{
    const struct strings specs = secrets_mask_words(arena, invocation->specs, found);
    struct strings words = {0};

    FOR_EACH_USE (use, invocation->uses) {
        struct option_use kept = *use;

        if (use->option->of_attempt)
            continue;
        if (same(use->option->name, "file"))
            kept.value = portable_path(arena, use->value);
        strings_add(arena, &words, origin_word(arena, &kept, found));
    }
    if (specs.count)
        strings_add(arena, &words, "--");
    for (size_t i = 0; i < specs.count; i++)
        strings_add(arena, &words, specs.at[i]);
    return words;
}

struct origin origin_of_study(struct arena *arena, const struct invocation *invocation)
{
    struct strings found = {0};
    struct origin origin = {.arguments = arguments_of(arena, invocation, &found)};

    origin.has_secrets = found.count > 0;
    if (invocation->experiment.source)
        origin.experiment = experiment_copy(arena, &invocation->experiment, &origin.has_secrets);
    return origin;
}
