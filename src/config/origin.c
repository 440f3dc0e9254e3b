#include "config/origin.h"

#include "base/file.h"
#include "base/secrets.h"
#include "config/conflicts.h"

/* The name and the expression of a metric are no secret, whatever they look like. */
static const char *masked_value(struct arena *arena, const struct option_use *use,
                                struct strings *found)
{
    const char *value = use->value;

    if (same(use->option->name, "metric") || same(use->option->name, "throughput"))
        return value;
    return secrets_mask_words(arena, (struct strings){&value, 1}, found).at[0];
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
        kept.value = same(use->option->name, "file") ? portable_path(arena, use->value)
                                                     : masked_value(arena, use, found);
        strings_add(arena, &words, option_use_word(arena, &kept));
    }
    if (specs.count)
        strings_add(arena, &words, "--");
    for (size_t i = 0; i < specs.count; i++)
        strings_add(arena, &words, specs.at[i]);
    return words;
}

static void find_in_key(struct arena *arena, struct key_use use, struct strings *found)
{
    if (!same(use.key->name, "metrics"))
        secrets_mask_words(arena, use.values, found);
}

/* The command line may have overruled some of them, and then no workload has those. */
static struct strings find_in_file(struct arena *arena, const struct experiment *experiment)
{
    struct strings found = {0};

    FOR_EACH_USE (use, experiment->uses)
        masked_value(arena, use, &found);
    for (size_t d = 0; d < experiment->count; d++)
        for (size_t k = 0; k < experiment->drafts[d].keys.count; k++)
            find_in_key(arena, experiment->drafts[d].keys.at[k], &found);
    for (size_t v = 0; v < experiment->variants.count; v++)
        find_in_key(arena, experiment->variants.at[v].use, &found);
    for (size_t s = 0; s < experiment->sweep_count; s++) {
        const struct sweep *sweep = &experiment->sweeps[s];

        secrets_mask_words(arena, sweep->values, &found);
        for (size_t i = 0; i < sweep->values.count; i++)
            if (secret_is(sweep->name, sweep->values.at[i]))
                strings_add(arena, &found, sweep->values.at[i]);
    }
    return found;
}

/* As a string of the file spells it. */
static const char *escaped(struct arena *arena, const char *text)
{
    text = strings_join(arena, strings_split(arena, text, '\\'), "\\\\");
    return strings_join(arena, strings_split(arena, text, '"'), "\\\"");
}

/* A {parameter} in the place of a secret is none itself. */
static void add_spellings(struct arena *arena, struct strings *spellings, struct strings secrets)
{
    for (size_t i = 0; i < secrets.count; i++) {
        const char *secret = secrets.at[i];

        if (secret[0] == '{' && has_suffix(secret, "}"))
            continue;
        strings_include(arena, spellings, secret);
        strings_include(arena, spellings, escaped(arena, secret));
    }
}

static const char *with_masked_comments(struct arena *arena, const char *text)
{
    const struct strings lines = strings_split(arena, text, '\n');

    for (size_t i = 0; i < lines.count; i++) {
        const char *start = lines.at[i] + strspn(lines.at[i], " \t");

        if (after_prefix(start, "#") || after_prefix(start, "//"))
            lines.at[i] = secrets_mask_line(arena, lines.at[i], NULL);
    }
    return strings_join(arena, lines, "\n");
}

struct origin origin_of_study(struct arena *arena, const struct invocation *invocation,
                              struct strings secrets)
{
    const struct experiment *experiment = &invocation->experiment;
    struct strings found = {0};
    struct origin origin = {.arguments = arguments_of(arena, invocation, &found)};

    if (experiment->source) {
        add_spellings(arena, &found, secrets);
        add_spellings(arena, &found, find_in_file(arena, experiment));
        origin.experiment =
            with_masked_comments(arena, secrets_mask_known(arena, experiment->source, found));
    }
    origin.has_secrets = found.count > 0;
    return origin;
}

static bool chooses_among_mixes(const struct option_def *option)
{
    return same(option->name, "random") || same(option->name, "predict");
}

static bool is_replaced(const struct option_use *stored, const struct option_use *typed)
{
    SCOPED_ARENA(scratch);
    struct option_use both[] = {*stored, *typed};

    /* A secret that is given again has the same words, once it is masked. */
    if (stored->option->adds)
        return stored->option == typed->option &&
               same(stored->value, masked_value(&scratch, typed, NULL));
    return same(option_topic(stored->option), option_topic(typed->option)) ||
           (chooses_among_mixes(stored->option) && same(typed->option->name, "mixes")) ||
           !conflicts_check_pairs((struct option_uses){both, COUNT_OF(both)}, &(struct error){0});
}

static struct option_uses still_in_force(struct arena *arena, struct option_uses stored,
                                         struct option_uses typed)
{
    struct option_uses kept = {0};

    FOR_EACH_USE (use, stored) {
        /* Whoever repeats a study has a cluster of their own, or none. */
        bool stays = !use->option->of_attempt &&
                     !(same(use->option->name, "slurm") && option_find(typed, "like"));

        FOR_EACH_USE (other, typed)
            stays &= !is_replaced(use, other);
        if (stays)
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

void invocation_overlay(struct arena *arena, struct invocation *stored, struct option_uses typed)
{
    const struct option_uses of_file = still_in_force(arena, stored->experiment.uses, typed);
    const struct option_uses of_command = still_in_force(arena, stored->uses, typed);
    struct option_uses all = {0};

    append(arena, &all, of_file);
    append(arena, &all, of_command);
    append(arena, &all, typed);
    stored->experiment.uses = still_of_use(arena, of_file, all);
    stored->uses = still_of_use(arena, of_command, all);
    append(arena, &stored->uses, typed);
}
