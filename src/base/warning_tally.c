#include "base/warning_tally.h"

struct tallied_warning {
    struct warning first;
    uint64_t runs;     /* 0 if it is not counted */
    uint64_t last_run; /* that had it, from 1 */
    bool varies;       /* in its text */
};

static void add(struct arena *arena, struct warning_tally *tally, struct warning warning,
                bool is_counted)
{
    SCOPED_ARENA(scratch);
    const char *kind =
        tally->by_code ? warning_code_name(warning.code) : warning_kind(&scratch, warning);
    const char *key = arena_printf(&scratch, "%d %s", is_counted, kind);
    size_t *position = map_number(arena, &tally->positions, text_key(key));

    if (!*position) {
        struct warnings copy = {0};

        warnings_include(arena, &copy, warning);
        APPEND(arena, tally->at, tally->count, {.first = copy.at[0]});
        *position = tally->count;
    }

    struct tallied_warning *tallied = &tally->at[*position - 1];
    tallied->runs += is_counted && tallied->last_run != tally->runs;
    tallied->last_run = tally->runs;
    tallied->varies |= !same(tallied->first.text, warning.text);
}

void tally_add(struct arena *arena, struct warning_tally *tally, struct warnings warnings)
{
    tally->runs++;
    for (size_t i = 0; i < warnings.count; i++)
        add(arena, tally, warnings.at[i], tally->by_code || warning_is_of_run(warnings.at[i].code));
}

void tally_add_uncounted(struct arena *arena, struct warning_tally *tally, struct warning warning)
{
    add(arena, tally, warning, false);
}

void tally_report(struct arena *arena, const struct warning_tally *tally, const char *noun,
                  struct warnings *list)
{
    for (const struct tallied_warning *w = tally->at; w < tally->at + tally->count; w++) {
        struct warning warning = w->first;

        if (w->runs)
            warning.text = arena_printf(arena, "in %ju of %ju %s%s%s: %s", (uintmax_t)w->runs,
                                        (uintmax_t)tally->runs, noun, plural((size_t)tally->runs),
                                        w->varies ? ", for example" : "", warning.text);
        APPEND(arena, list->at, list->count, warning);
    }
}
