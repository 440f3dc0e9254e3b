#include "study/growth.h"

#include "base/shell.h"
#include "base/utf8.h"

void growth_note_redo(struct arena *arena, struct design *design, const struct plan_file *plan)
{
    const struct strings names = design->options.redo;
    struct study_history *history = &design->history;

    for (size_t i = 0; i < names.count; i++)
        APPEND(arena, history->redone, history->redone_count,
               {utf8_repair(arena, names.at[i]), plan->history.revision + 1});
}

/* The command of each workload in the stored runs, by its key. */
static struct map commands_of(struct arena *arena, const struct results *stored)
{
    struct map commands = {0};

    FOR_EACH_STORED (trial, stored)
        for (const struct observation *o = trial->observations;
             o < trial->observations + trial->count; o++)
            *map_pointer(arena, &commands,
                         text_key(design_key(arena, *o->alone->params, trial->condition->variant,
                                             o->alone->members->name))) = (void *)o->command;
    return commands;
}

/* The design as it would have been with only the workloads that have run, and their commands. */
static struct design cut_down(struct arena *arena, const struct design *design,
                              const struct results *stored)
{
    struct map commands = commands_of(arena, stored);
    struct design earlier = {.options = design->options};

    for (const struct point *p = design->points; p < design->points + design->point_count; p++) {
        struct plan *pool = arena_copy(arena, p->pool, 1, sizeof *pool);

        pool->workloads = NULL;
        pool->count = 0;
        for (size_t i = 0; i < p->pool->count; i++) {
            struct workload workload = p->pool->workloads[i];
            const char *command =
                *map_pointer(arena, &commands,
                             text_key(design_key(arena, p->params, p->variant, workload.name)));

            if (command && strings_have(design->options.redo, workload.name)) {
                workload.argv = (struct strings){0};
                shell_split(arena, command, &workload.argv);
            }
            if (command)
                APPEND(arena, pool->workloads, pool->count, workload);
        }
        if (pool->count)
            APPEND(arena, earlier.points, earlier.point_count, {pool, p->params, p->variant});
    }
    return earlier;
}

/* With any choice of mixes. */
static bool has_hash(const struct design *design, const struct plan_file *plan, double precision)
{
    SCOPED_ARENA(scratch);
    const int64_t most = design->point_count ? (int64_t)design->points->pool->count : 0;

    for (int64_t mixes = MIXES_PAIRS; mixes <= most; mixes++) {
        uint64_t hash = 0;

        for (size_t p = 0; p < design->point_count; p++)
            hash_point(&hash, design->points[p],
                       (struct hashed_options){mixes, plan->rounds, design->options.warmup,
                                               precision, .resolved = true});
        if (same(hash_name(&scratch, hash), plan->hash))
            return true;
    }
    return false;
}

/*
 * The first release stored one hash of the whole plan. If a part of the design has that hash, then
 * that part is what was stored.
 */
static bool recover_fingerprints(struct arena *arena, const struct design *design,
                                 struct plan_file *plan, const struct results *stored,
                                 struct error *err)
{
    const struct design guesses[] = {cut_down(arena, design, stored), *design};

    for (const struct design *guess = guesses; guess < guesses + COUNT_OF(guesses); guess++) {
        if (has_hash(guess, plan, 0) || has_hash(guess, plan, design->options.precision)) {
            plan->workloads = design_fingerprints(arena, guess);
            return true;
        }
    }
    return FAIL(err, STATUS_USAGE,
                "the study in '%s' had other workloads or options. Add to its plan, and leave the "
                "rest as it was: %s",
                design->options.folder, plan->command);
}

static bool check_workload(struct arena *arena, const struct design *design,
                           const struct plan_file *plan, const struct plan *pool,
                           const struct workload *workload, const char *fingerprint,
                           struct error *err)
{
    const char *program = programs_changed(arena, &design->programs, workload, plan->programs);

    if (strings_have(design->options.redo, workload->name))
        return true;
    if (!same(fingerprint, workload_fingerprint(arena, pool, workload)))
        return FAIL(
            err, STATUS_USAGE,
            "'%s', or how it is measured, differs from the study in '%s'. Add --redo %s, or "
            "keep to its plan: %s",
            workload->name, design->options.folder, shell_quoted(arena, workload->name),
            plan->command);
    return !program ||
           FAIL(err, STATUS_USAGE,
                "the program '%s' has changed since the study in '%s' began. Add --redo "
                "%s, or choose a new folder",
                program, design->options.folder, shell_quoted(arena, workload->name));
}

static bool check_workloads(struct arena *arena, const struct design *design,
                            const struct plan_file *plan, struct error *err)
{
    const struct params stored = plan->workloads;
    struct map left = {0};
    struct strings known = {0};

    for (size_t i = 0; i < stored.names.count; i++)
        *map_number(arena, &left, text_key(stored.names.at[i])) = i + 1;
    for (const struct point *p = design->points; p < design->points + design->point_count; p++) {
        for (const struct workload *w = p->pool->workloads; w < p->pool->workloads + p->pool->count;
             w++) {
            size_t *position = map_number(
                arena, &left, text_key(design_key(arena, p->params, p->variant, w->name)));

            if (!*position)
                continue;
            if (!check_workload(arena, design, plan, p->pool, w, stored.values.at[*position - 1],
                                err))
                return false;
            strings_include(arena, &known, w->name);
            *position = 0;
        }
    }
    for (size_t i = 0; i < stored.names.count; i++)
        if (map_find_number(&left, text_key(stored.names.at[i])))
            return FAIL(
                err, STATUS_USAGE,
                "the study in '%s' has '%s', and this command lacks it. Add to its plan: %s",
                design->options.folder, stored.names.at[i], plan->command);
    for (size_t i = 0; i < design->options.redo.count; i++)
        if (!strings_have(known, design->options.redo.at[i]))
            return FAIL(err, STATUS_USAGE, "--redo: the study has no '%s'.%s Give one of: %s",
                        design->options.redo.at[i],
                        strings_suggest(arena, known, design->options.redo.at[i]),
                        strings_join(arena, known, ", "));
    return true;
}

bool growth_revise(struct arena *arena, struct design *design, const struct plan_file *plan,
                   const struct results *stored, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    struct plan_file earlier = *plan;

    if (options->rounds < plan->rounds)
        return FAIL(
            err, STATUS_USAGE,
            "the study in '%s' has %ju rounds, and --rounds counts those too. Give more, or "
            "leave it out",
            options->folder, (uintmax_t)plan->rounds);
    if (!earlier.workloads.names.count &&
        !recover_fingerprints(&scratch, design, &earlier, stored, err))
        return false;
    if (!check_workloads(&scratch, design, &earlier, err))
        return false;
    if (options->redo.count || options->rounds != plan->rounds ||
        options->shard.count != plan->shards || !same(plan->id, design_id(arena, design))) {
        design->history.first_plan = plan->history.revision ? plan->history.first_plan : plan->id;
        design->history.revision++;
    }
    return true;
}
