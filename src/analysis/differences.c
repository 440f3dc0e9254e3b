#include "analysis/differences.h"

#include "analysis/switchback.h"

/* The values that each thing has had in a study, by the thing's name. */
struct facts {
    struct arena *arena;
    struct strings names;
    struct map values;
};

static void note(struct facts *facts, const char *name, const char *value)
{
    void **values = map_pointer(facts->arena, &facts->values, text_key(name));

    if (!*values) {
        *values = NEW(facts->arena, struct strings);
        strings_add(facts->arena, &facts->names, name);
    }
    strings_include(facts->arena, *values, value);
}

static void note_hosts(struct facts *facts, struct host_list hosts)
{
    for (size_t h = 0; h < hosts.count; h++) {
        const struct host_facts all = host_facts(facts->arena, &hosts.at[h].host);

        for (size_t i = 0; i < COUNT_OF(all.at); i++)
            note(facts, all.at[i].name, all.at[i].value);
    }
}

static struct facts facts_of(struct arena *arena, const struct results *results)
{
    struct facts facts = {.arena = arena};
    struct map placed = {0};

    for (size_t m = 0; m < results->catalogue.machine_count; m++) {
        note(&facts, "hardware", results->catalogue.machines[m]->label);
        note_hosts(&facts, results->catalogue.machines[m]->hosts);
    }
    note(&facts, "their runs", results_are_switched(results) ? "switchbacks" : "whole");
    note(&facts, "budget",
         results->budget.event ? arena_printf(arena, "%s=%ju", results->budget.event,
                                              (uintmax_t)results->budget.target)
                               : "none");
    /* A build may lie in another folder each time. */
    for (size_t i = 0; i < results->programs.count; i++) {
        const char *line = results->programs.at[i];
        const size_t length = strcspn(line, " ");

        note(&facts,
             arena_printf(arena, "the program '%s'", basename(line + length + !!line[length])),
             arena_strndup(arena, line, length));
    }
    for (const struct command_line *c = results->runs.commands;
         c < results->runs.commands + results->runs.command_count; c++)
        note(&facts,
             arena_printf(arena, "the command of '%s'%s%s", c->name,
                          c->params->names.count ? " at " : "", params_format(arena, *c->params)),
             c->line);
    for (const struct input_history *input = results->runs.inputs.at;
         input < results->runs.inputs.at + results->runs.inputs.count; input++)
        if (input->fingerprint && input->changes < CHANGES_OF_OUTPUT)
            note(&facts, arena_printf(arena, "the input '%s'", input->path), input->fingerprint);
    for (size_t t = 0; t < results->runs.timed.count; t++) {
        const struct trial_result *trial = results->runs.timed.at[t];
        struct strings cpus = {0};

        if (trial->kind != TRIAL_MIX || trial->failure ||
            !map_add(arena, &placed, NUMBER_KEY(trial->condition->id)))
            continue;
        for (size_t i = 0; i < trial->count; i++) {
            const char *progress =
                trial->switchback ? trial->switchback->workloads[i].progress : NULL;

            strings_add(arena, &cpus, trial->observations[i].cpus);
            if (progress)
                note(&facts,
                     arena_printf(arena, "the progress of '%s'", trial->condition->members[i].name),
                     progress);
        }
        note(&facts, arena_printf(arena, "the CPUs of mixes of %zu", trial->count),
             strings_join(arena, cpus, ":"));
    }
    return facts;
}

/* NULL if the study has no such thing. */
static const char *value_of(struct facts *facts, const char *name)
{
    const struct strings *values = *map_pointer(facts->arena, &facts->values, text_key(name));

    if (!values)
        return NULL;
    strings_sort(*values);
    return strings_join(facts->arena, *values, " or ");
}

struct difference *differences_between(struct arena *arena, const struct results *old,
                                       const struct results *new, size_t *count)
{
    struct facts before = facts_of(arena, old);
    struct facts now = facts_of(arena, new);
    struct difference *all = NULL;

    *count = 0;
    for (size_t i = 0; i < before.names.count; i++) {
        const char *name = before.names.at[i];
        const struct difference difference = {name, value_of(&before, name), value_of(&now, name)};

        if (difference.old && difference.new && !same(difference.old, difference.new))
            APPEND(arena, all, *count, difference);
    }
    return all;
}
