#include "report/study/sharing.h"

#include "report/run/phrases.h"

const char *condition_shared(const struct condition *condition)
{
    if (!condition->shared.is_known)
        return NULL;
    return condition->shared.count ? condition->shared.at->level : "none";
}

static const char *cpus_text(struct arena *arena, const char *cpus)
{
    return *cpus ? arena_printf(arena, "CPU%s %s", strpbrk(cpus, ",-") ? "s" : "", cpus)
                 : "any CPU";
}

/* Each has CPUs of its own, though those may overlap. */
static const char *apart_text(struct arena *arena, const struct condition *mix, struct strings cpus)
{
    const char *level = condition_shared(mix);
    const char *last = cpus.count ? cpus.at[--cpus.count] : "";

    return arena_printf(arena, "the workloads ran on CPUs %s and %s%s%s",
                        strings_join(arena, cpus, "; "), last, level ? ", and shared " : "",
                        !level                ? ""
                        : same(level, "none") ? "no core, cache or node"
                                              : phrase_level(level));
}

static const char *placement_text(struct arena *arena, const struct mix_summary *mix)
{
    const struct observation *observations = mix->runs.at[0]->observations;
    struct strings distinct = {0};
    struct strings parts = {0};

    for (size_t i = 0; i < mix->count; i++)
        strings_include(arena, &distinct, observations[i].cpus);
    if (distinct.count == 1 && !*distinct.at[0])
        return "the workloads were not pinned";
    if (distinct.count == 1)
        return arena_printf(arena, mix->count > 1 ? "the workloads shared %s" : "each ran on %s",
                            cpus_text(arena, distinct.at[0]));
    if (distinct.count == mix->count && !strings_have(distinct, ""))
        return apart_text(arena, mix->condition, distinct);
    for (size_t d = 0; d < distinct.count; d++) {
        struct strings names = {0};

        for (size_t i = 0; i < mix->count; i++)
            if (same(observations[i].cpus, distinct.at[d]))
                strings_add(arena, &names, mix->members[i].name);
        strings_add(arena, &parts,
                    arena_printf(arena, "%s %s %s", members_title(arena, names),
                                 names.count > 1 ? "shared" : "ran on",
                                 cpus_text(arena, distinct.at[d])));
    }
    return strings_join(arena, parts, ", and ");
}

const char *mixes_placement(struct arena *arena, struct mixes mixes)
{
    enum {
        MOST_KINDS = 4
    };
    SCOPED_ARENA(scratch);
    struct map counts = {0};
    struct strings texts = {0}, first_titles = {0}, parts = {0};

    FOR_EACH_MIX (mix, &mixes) {
        const char *text = placement_text(&scratch, mix);

        if (++*map_number(&scratch, &counts, text_key(text)) > 1)
            continue;
        strings_add(&scratch, &texts, text);
        strings_add(&scratch, &first_titles, condition_title(&scratch, mix->condition));
    }
    if (texts.count == 1)
        return arena_printf(arena, "Placement: %s.", texts.at[0]);
    for (size_t i = 0; i < texts.count && i < MOST_KINDS; i++) {
        const size_t count = map_find_number(&counts, text_key(texts.at[i]));

        strings_add(&scratch, &parts,
                    arena_printf(&scratch, "In %s'%s', %s.",
                                 count > 1 ? arena_printf(&scratch, "%zu mixes like ", count) : "",
                                 first_titles.at[i], texts.at[i]));
    }
    return arena_printf(arena, "Placement differs. %s%s", strings_join(&scratch, parts, " "),
                        texts.count > MOST_KINDS ? " JSON and CSV have the rest." : "");
}
