#include "analysis/results.h"

#include <sys/param.h>

#include "analysis/finding.h"
#include "analysis/switchback.h"

enum {
    ROUNDS_IN_A_WORD = 32
};

static void add_to(struct arena *arena, struct trial_results *list,
                   const struct trial_result *trial)
{
    APPEND(arena, list->at, list->count, trial);
}

/* A run that failed gives no number to warn of. It may still tell of the warm-up, or its output. */
static void tally_warnings(struct results *results, const struct trial_result *trial)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = results->catalogue.arena;
    struct warning_tally *tally = &results->runs.warnings;
    struct warnings kept = {0};

    for (size_t i = 0; i < trial->warnings.count; i++) {
        const struct warning warning = trial->warnings.at[i];

        if (!trial->failure || !warning_is_of_run(warning.code) ||
            warning.code == WARN_WRONG_OUTPUT)
            APPEND(&scratch, kept.at, kept.count, warning);
    }
    if (trial->kind != TRIAL_PROFILE) {
        tally_add(arena, tally, kept);
        return;
    }
    for (struct warning *warning = kept.at; warning < kept.at + kept.count; warning++) {
        if (warning_is_of_run(warning->code))
            warning->text = arena_concat(&scratch, "in a sampled run: ", warning->text);
        tally_add_uncounted(arena, tally, *warning);
    }
}

static void note_commands(struct results *results, const struct trial_result *trial)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = results->catalogue.arena;
    struct sorted_runs *runs = &results->runs;

    for (size_t i = 0; i < trial->count; i++) {
        const struct observation *observation = &trial->observations[i];
        const char *name = observation->alone->members->name;
        const char *key = arena_printf(&scratch, "%s\n%s", name, observation->command);

        if (map_add(arena, &runs->known_commands, text_key(key)))
            APPEND(arena, runs->commands, runs->command_count,
                   {name, observation->command, observation->alone->params});
    }
}

static bool is_redone(const struct results *results, const struct trial_result *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        const char *name = trial->observations[i].alone->members->name;

        if (trial->revision < map_find_number(&results->redone, text_key(name)))
            return true;
    }
    return false;
}

/* False if its place is taken. Only runs alone share one. */
static bool add_timed(struct results *results, const struct trial_result *trial)
{
    struct arena *arena = results->catalogue.arena;
    struct sorted_runs *runs = &results->runs;
    void **place = map_pointer(arena, &runs->by_place,
                               NUMBER_KEY(trial->block, trial->condition->id, trial->kind));

    if (*place && !trial_is_alone(trial->kind))
        return false;
    if (!*place)
        *place = NEW(arena, struct trial_results);
    add_to(arena, *place, trial);
    add_to(arena, &runs->timed, trial);

    if (trial->kind == TRIAL_MIX)
        *map_number(arena, &runs->rounds_run,
                    NUMBER_KEY(trial->condition->common_id, trial->round / ROUNDS_IN_A_WORD)) |=
            (size_t)1 << trial->round % ROUNDS_IN_A_WORD;
    input_histories_add(arena, &runs->inputs, trial->inputs, trial->failure != NULL);
    return true;
}

static void add_profile(struct results *results, const struct trial_result *trial)
{
    struct arena *arena = results->catalogue.arena;
    struct sorted_runs *runs = &results->runs;

    add_to(arena, &runs->profiles, trial);
    if (!trial->failure)
        *map_number(arena, &runs->profile_by_condition, NUMBER_KEY(trial->condition->id)) =
            runs->profiles.count;
}

static void sort_in(struct results *results, const struct trial_result *trial)
{
    if (trial->disturbed || is_redone(results, trial)) {
        if (trial->kind != TRIAL_PROFILE)
            add_to(results->catalogue.arena, &results->runs.set_aside, trial);
        return;
    }
    if (trial->kind == TRIAL_PROFILE)
        add_profile(results, trial);
    else if (!add_timed(results, trial))
        return;
    note_commands(results, trial);
    tally_warnings(results, trial);
}

void results_set_aside(struct results *results, const struct study_history *history)
{
    bool changed = false;

    for (size_t i = 0; i < history->redone_count; i++) {
        const struct redone *redone = &history->redone[i];
        size_t *revision =
            map_number(results->catalogue.arena, &results->redone, text_key(redone->name));

        changed |= redone->revision > *revision;
        *revision = MAX(*revision, (size_t)redone->revision);
    }
    if (!changed)
        return;
    results->runs = (struct sorted_runs){0};
    FOR_EACH_TRIAL (trial, results->stored)
        sort_in(results, trial);
}

static bool refuse_other_study(struct error *err)
{
    return FAIL(err, STATUS_BAD_DATA,
                "it belongs to a study with another plan, or other programs, than what was read "
                "before it. Report each study by itself");
}

static struct strings keep_texts(struct catalogue *catalogue, struct strings texts)
{
    struct strings kept = {0};

    for (size_t i = 0; i < texts.count; i++)
        strings_add(catalogue->arena, &kept, catalogue_text(catalogue, texts.at[i]));
    return kept;
}

/* A later attempt may ask for another margin or protect something else. Until then, they hold. */
static void update_outline(struct results *results, const struct study_outline *latest)
{
    struct catalogue *catalogue = &results->catalogue;
    struct study_outline *study = &results->study;

    if (latest->history.revision > study->history.revision)
        study->rounds = study->shards = 0;
    study->history.revision = latest->history.revision;
    study->plan = catalogue_text(catalogue, latest->plan);
    study->rounds = MAX(study->rounds, latest->rounds);
    study->mixes = MAX(study->mixes, latest->mixes);
    study->shards = MAX(study->shards, latest->shards);
    study->victim = catalogue_text(catalogue, latest->victim);
    study->precision = latest->precision;
    study->predict = latest->predict;
    study->planned_look = latest->planned_look;
    study->leaves_out = latest->leaves_out;
    study->gate = keep_texts(catalogue, latest->gate);
    study->search = (struct search_outline){
        catalogue_text(catalogue, latest->search.parameter), latest->search.seeks_smallest,
        keep_texts(catalogue, latest->search.values), keep_texts(catalogue, latest->search.limits),
        latest->search.most_rounds};
    if (latest->protect)
        study->protect = catalogue_text(catalogue, latest->protect);
    if (latest->margin > 0)
        study->margin = latest->margin;
}

bool results_take_outline(struct results *results, const struct study_outline *outline,
                          struct error *err)
{
    const struct study_history *history = &outline->history;
    const char *first_plan = history->revision ? history->first_plan : outline->plan;
    struct study_outline *study = &results->study;

    if (!study->history.first_plan) {
        study->seed = outline->seed;
        study->history.first_plan = catalogue_text(&results->catalogue, first_plan);
    }
    if (!same(study->history.first_plan, first_plan) ||
        (study->plan && history->revision == study->history.revision &&
         !same(study->plan, outline->plan)))
        return refuse_other_study(err);
    if (history->revision >= study->history.revision)
        update_outline(results, outline);
    study->looks |= outline->looks;
    results_set_aside(results, history);
    return true;
}

/* A file that was cut down may lack the run that had the outline. */
static bool check_belongs(struct results *results, const struct study_tag *tag, struct error *err)
{
    struct study_outline *study = &results->study;

    if (tag->outline)
        return results_take_outline(results, tag->outline, err);
    if (!study->plan) {
        study->plan = catalogue_text(&results->catalogue, tag->plan);
        study->history.revision = tag->revision;
        study->shards = 1;
    }
    if (tag->revision > study->history.revision)
        return FAIL(err, STATUS_BAD_DATA,
                    "--extend or --redo changed the study before this run, and nothing here says "
                    "how. Give the study's folder");

    const char *plan = tag->revision == study->history.revision ? study->plan
                       : tag->revision == 0                     ? study->history.first_plan
                                                                : tag->plan;
    return same_optional(plan, tag->plan) || refuse_other_study(err);
}

/*
 * Once it is settled, nothing that is asked for later moves it. Of several
 * repetitions, the one with the latest holds.
 */
static void note_planned_look(struct results *results, const struct study_outline *outline)
{
    struct planned_look *known = &results->planned_look;
    const struct planned_look seen = {outline->planned_look, outline->history.revision,
                                      results->source};

    if (!seen.rounds)
        return;
    if (!known->rounds || seen.revision < known->revision)
        *known = seen;
    else if (seen.revision == known->revision && seen.source != known->source)
        *known = (struct planned_look){MAX(known->rounds, seen.rounds), seen.revision, seen.source};
}

bool results_add(struct results *results, const struct record *record,
                 const struct setting *setting, struct error *err)
{
    struct catalogue *catalogue = &results->catalogue;

    if (!check_belongs(results, record->study, err))
        return false;
    if (record->study->outline)
        note_planned_look(results, record->study->outline);

    struct trial_result *trial = trial_observe(catalogue, record, setting);
    if (!map_add(catalogue->arena, &results->known_runs,
                 NUMBER_KEY(trial->block, trial->number, trial->condition->id, trial->kind)))
        return true;
    trial->source = results->source;
    if (record->switchback && trial->kind == TRIAL_MIX)
        switchback_observe(catalogue, record, trial);
    results->started =
        results->stored.count ? MIN(results->started, trial->started) : trial->started;
    results->attempts = MAX(results->attempts, record->study->attempt.number + 1);
    if (record->workloads->budget.event)
        results->budget =
            (struct budget_result){catalogue_text(catalogue, record->workloads->budget.event),
                                   record->workloads->budget.target, 0};
    add_to(catalogue->arena, &results->stored, trial);
    sort_in(results, trial);
    return true;
}

struct trial_results results_in_block(const struct results *results,
                                      const struct trial_result *trial,
                                      const struct condition *condition, enum trial_kind kind)
{
    const struct trial_results *found =
        map_find_pointer(&results->runs.by_place, NUMBER_KEY(trial->block, condition->id, kind));

    return found ? *found : (struct trial_results){0};
}

const struct trial_result *results_solo(const struct results *results,
                                        const struct trial_result *trial, size_t member)
{
    const struct trial_results runs =
        results_in_block(results, trial, trial->observations[member].alone, TRIAL_SOLO);

    if (trial->switchback && trial->switchback->workloads[member].alone.count)
        return &trial->switchback->workloads[member].alone;
    FOR_EACH_TRIAL (solo, runs)
        if (!solo->failure)
            return solo;
    return NULL;
}

uint64_t results_planned_look(const struct results *results)
{
    return results->planned_look.rounds ? results->planned_look.rounds
                                        : results->study.planned_look;
}

bool results_had_planned_look(const struct results *results, const struct condition *mix)
{
    const uint64_t rounds = results_planned_look(results);

    if (!rounds)
        return false;
    /* A mix that seemed decided for a while has left out some rounds. */
    for (uint64_t round = results->study.looks ? rounds - 1 : 0; round < rounds; round++) {
        const size_t word = map_find_number(&results->runs.rounds_run,
                                            NUMBER_KEY(mix->common_id, round / ROUNDS_IN_A_WORD));

        if (!(word >> round % ROUNDS_IN_A_WORD & 1))
            return false;
    }
    return true;
}

const struct trial_result *results_profile(const struct results *results,
                                           const struct condition *mix)
{
    const size_t position =
        map_find_number(&results->runs.profile_by_condition, NUMBER_KEY(mix->id));

    return position ? results->runs.profiles.at[position - 1] : NULL;
}

bool results_are_switched(const struct results *results)
{
    FOR_EACH_TRIAL (trial, results->stored)
        if (trial->switchback || !trial->failure)
            return trial->switchback != NULL;
    return false;
}

double results_margin(const struct results *results)
{
    return results->study.margin > 0 ? results->study.margin : DEFAULT_MARGIN;
}

uint64_t results_rounds_begun(const struct results *results)
{
    uint64_t rounds = 0;

    FOR_EACH_TRIAL (trial, results->runs.timed)
        if (trial->kind == TRIAL_MIX)
            rounds = MAX(rounds, (uint64_t)trial->round + 1);
    return rounds;
}

struct requirements results_own_limits(struct arena *arena, const struct results *results)
{
    const struct study_outline *study = &results->study;
    const struct strings texts = study->search.parameter ? study->search.limits : study->gate;
    struct requirements limits = {0};

    for (size_t i = 0; i < texts.count; i++)
        requirements_add(arena, &limits, texts.at[i], &(struct error){0});
    return limits;
}
