#include "config/overlay.h"

#include "config/conflicts.h"
#include "config/origin.h"

static bool chooses_among_mixes(const struct option_def *option)
{
    return same(option->name, "random") || same(option->name, "predict");
}

static bool replaces(const struct option_use *typed, const struct option_use *stored)
{
    SCOPED_ARENA(scratch);

    if (same(stored->option->name, "sweep"))
        return typed->option == stored->option &&
               strncmp(typed->value, stored->value, strcspn(stored->value, "=") + 1) == 0;
    /* A secret that is given again has the same words, once it is masked. */
    if (stored->option->adds)
        return same(option_use_word(&scratch, stored), origin_word(&scratch, typed, NULL));
    return same(option_topic(stored->option), option_topic(typed->option)) ||
           (chooses_among_mixes(stored->option) && same(typed->option->name, "mixes")) ||
           (stored->option->not_repeated && same(typed->option->name, "like"));
}

static bool contradicts(const struct option_use *typed, const struct option_use *stored)
{
    struct option_use both[] = {*stored, *typed};

    return !stored->option->adds &&
           !conflicts_check_pairs((struct option_uses){both, COUNT_OF(both)}, &(struct error){0});
}

static struct option_uses still_in_force(struct arena *arena, struct option_uses stored,
                                         struct option_uses typed, struct option_uses *contradicted)
{
    struct option_uses kept = {0};

    FOR_EACH_USE (use, stored) {
        bool is_replaced = use->option->of_attempt;
        bool is_contradicted = false;

        FOR_EACH_USE (other, typed) {
            is_replaced |= replaces(other, use);
            is_contradicted |= contradicts(other, use);
        }
        if (is_replaced)
            continue;
        if (is_contradicted)
            APPEND(arena, contradicted->at, contradicted->count, *use);
        else
            APPEND(arena, kept.at, kept.count, *use);
    }
    return kept;
}

static void append(struct arena *arena, struct option_uses *uses, struct option_uses more)
{
    FOR_EACH_USE (use, more)
        APPEND(arena, uses->at, uses->count, *use);
}

/* Without those that served only an option which is no longer among `all`. */
static struct option_uses still_of_use(struct arena *arena, struct option_uses stored,
                                       struct option_uses all)
{
    struct option_uses kept = {0};

    FOR_EACH_USE (use, stored)
        if (!option_lacks(arena, all, use->option))
            APPEND(arena, kept.at, kept.count, *use);
    return kept;
}

struct option_uses invocation_overlay(struct arena *arena, struct invocation *stored,
                                      struct option_uses typed)
{
    struct option_uses contradicted = {0};
    const struct option_uses of_file =
        still_in_force(arena, stored->experiment.uses, typed, &contradicted);
    const struct option_uses of_command = still_in_force(arena, stored->uses, typed, &contradicted);
    struct option_uses all = {0};

    append(arena, &all, of_file);
    append(arena, &all, of_command);
    append(arena, &all, typed);
    stored->experiment.uses = still_of_use(arena, of_file, all);
    stored->uses = still_of_use(arena, of_command, all);
    append(arena, &stored->uses, typed);
    return contradicted;
}
