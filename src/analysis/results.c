#include "analysis/results.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/finding.h"
#include "base/shell.h"

/* The place for the one thing that is kept under a key; NULL there at first. */
PRINTF_LIKE(2, 3) static void **place_for(struct results *results, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    const char *key = arena_vprintf(&scratch, format, args);
    va_end(args);
    return map_pointer(results->arena, &results->known, text_key(key));
}

static const char *shared_text(struct results *results, const char *text)
{
    void **place = text ? place_for(results, "text %s", text) : NULL;

    if (place && !*place)
        *place = arena_strdup(results->arena, text);
    return place ? *place : NULL;
}

static const struct measures *shared_measures(struct results *results, struct measures measures)
{
    SCOPED_ARENA(scratch);
    struct strings parts = {0};

    for (const struct measure *m = measures.at; m < measures.at + measures.count; m++) {
        const char *facts[] = {m->name,
                               m->modes ? m->modes : "",
                               count_status_name(m->status),
                               m->reason ? m->reason : "",
                               m->unit,
                               m->higher_is_better ? "+" : "-",
                               m->leads ? "leads" : ""};

        strings_add(&scratch, &parts,
                    strings_join(&scratch, (struct strings){facts, COUNT_OF(facts)}, "\t"));
    }

    const char *key = strings_join(&scratch, parts, "\n");
    struct measures *copy = *place_for(results, "measures %zu %s", measures.count, key);
    if (copy)
        return copy;
    copy = NEW(results->arena, struct measures);
    for (size_t i = 0; i < measures.count; i++) {
        struct measure m = measures.at[i];
        const char **texts[] = {&m.name, &m.unit, &m.reason, &m.modes, &m.factor_unit};

        for (size_t t = 0; t < COUNT_OF(texts); t++)
            *texts[t] = shared_text(results, *texts[t]);
        APPEND(results->arena, copy->at, copy->count, m);
    }
    return *place_for(results, "measures %zu %s", measures.count, key) = copy;
}

static const struct params *shared_params(struct results *results, struct params params)
{
    SCOPED_ARENA(scratch);
    const char *key = params_format(&scratch, params);
    struct params *copy = *place_for(results, "params %s", key);

    if (copy)
        return copy;
    copy = NEW(results->arena, struct params);
    for (size_t i = 0; i < params.names.count; i++)
        params_add(results->arena, copy, shared_text(results, params.names.at[i]),
                   shared_text(results, params.values.at[i]));
    return *place_for(results, "params %s", key) = copy;
}

static const struct condition *shared_condition(struct results *results, struct condition condition)
{
    SCOPED_ARENA(scratch);
    struct strings parts = {0};

    for (const struct participant *m = condition.members; m < condition.members + condition.count;
         m++)
        strings_add(
            &scratch, &parts,
            arena_printf(&scratch, "%p %u %d", (const void *)m->name, m->slot, m->background));

    void **place = place_for(results, "condition %zu %p %p %p %d %p %s", condition.machine->number,
                             (const void *)condition.service_cpus, (const void *)condition.variant,
                             (const void *)condition.params, condition.mix,
                             (const void *)condition.cpus, strings_join(&scratch, parts, " "));
    if (!*place) {
        condition.members = arena_copy(results->arena, condition.members, condition.count,
                                       sizeof *condition.members);
        *place = arena_copy(results->arena, &condition, 1, sizeof condition);
    }
    return *place;
}

static struct machine *machine_of(struct results *results, const struct host *host)
{
    SCOPED_ARENA(scratch);
    const char *label =
        arena_printf(&scratch, "%s, %zu CPU%s%s", host->cpu, host->online.count,
                     plural(host->online.count), host->smt == STATE_ON ? " with SMT" : "");
    struct machine *machine = *place_for(results, "machine %s", label);

    if (!machine) {
        machine = *place_for(results, "machine %s", label) = NEW(results->arena, struct machine);
        *machine =
            (struct machine){arena_strdup(results->arena, label), .number = results->machine_count};
        APPEND(results->arena, results->machines, results->machine_count, machine);
    }
    host_list_add(results->arena, &machine->hosts, host);
    return machine;
}

static void count_warning(struct results *results, struct warning warning, bool timed)
{
    SCOPED_ARENA(scratch);
    size_t *position = map_number(
        results->arena, &results->known,
        text_key(arena_printf(&scratch, "warning %d %s", timed, warning_kind(&scratch, warning))));

    if (!*position) {
        struct warnings copy = {0};

        warnings_include(results->arena, &copy, warning);
        APPEND(results->arena, results->warnings, results->warning_count, {.first = copy.at[0]});
        *position = results->warning_count;
    }

    struct counted_warning *counted = &results->warnings[*position - 1];
    counted->runs += timed;
    counted->varies |= !same(counted->first.text, warning.text);
}

/* A run that failed gives no figure to warn of. It may still tell of the warm-up, or of its output.
 */
static void count_warnings(struct results *results, const struct trial_result *trial,
                           struct warnings warnings)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < warnings.count; i++) {
        struct warning warning = warnings.at[i];
        const bool of_run = warning_is_of_run(warning.code);

        if (of_run && trial->kind == TRIAL_PROFILE)
            warning.text = arena_concat(&scratch, "in a sampled run: ", warning.text);
        if (!of_run || !trial->failure || warning.code == WARN_WRONG_OUTPUT)
            count_warning(results, warning, of_run && trial->kind != TRIAL_PROFILE);
    }
}

static void note_work(struct results *results, const struct workload_record *w,
                      const struct observation *observation)
{
    const struct condition *alone = observation->alone;
    void **listed =
        map_pointer(results->arena, &results->listed,
                    NUMBER_KEY((uintptr_t)alone->members->name, (uintptr_t)observation->command));

    if (!*listed)
        APPEND(results->arena, results->commands, results->command_count,
               {alone->members->name, observation->command, alone->params});
    *listed = results;
    if (w->budget.event && !results->budget.event)
        results->budget =
            (struct budget_result){shared_text(results, w->budget.event), w->budget.target, 0};
}

static struct observation observe(struct results *results, const struct workload_record *w,
                                  struct condition alone)
{
    SCOPED_ARENA(scratch);
    const struct measures measures = workload_record_measures(&scratch, w);

    const char *cpus = shared_text(results, cpuset_format(&scratch, w->cpus));

    alone.cpus = alone.cpus ? alone.cpus : cpus;

    const struct observation observation = {
        cpus,
        shared_text(results, shell_command(&scratch, w->workload->argv)),
        shared_condition(results, alone),
        shared_measures(results, measures),
        NEW_ARRAY(results->arena, struct observed, measures.count),
        .completions = w->completions,
        .wall = {w->completions ? (double)w->completion_wall_ns[0] : NAN, (double)w->wall_ns},
        .usage = {w->first_cpu_ns != UNKNOWN ? (double)w->first_cpu_ns : NAN,
                  (double)w->usage.user_ns + (double)w->usage.system_ns},
        .waited_ns = fmax((double)w->cpu_wait_ns, 0) * (double)w->completions,
        .is_controlled = w->controls.names.count > 0};
    for (size_t i = 0; i < measures.count; i++)
        observation.values[i] = (struct observed){measures.at[i].value, measures.at[i].running,
                                                  measures.at[i].resolution};

    return observation;
}

/* A server that is overwhelmed gives errors in place of a throughput. */
static void check_primary(struct trial_result *trial, const struct observation *observation,
                          enum ending ending)
{
    const size_t primary = measures_primary(*observation->measures);

    if (observation->values[primary].value > 0 && observation->values[WALL_MEASURE].value > 0)
        return;
    if (!trial->failure)
        trial->failure = "a workload has no wall time, or no first metric";
    if (primary != WALL_MEASURE && ending == ENDING_ALL_EXITED)
        trial->cut_short = "gave no valid metric";
}

/* A workload that was away was no load on the others. Its own figures lose nothing by that. */
static void add_doubts(const struct record *record, size_t index, struct observation *observation)
{
    for (size_t w = 0; w < record->warnings.count; w++) {
        struct warning *warning = &record->warnings.at[w];
        bool is_measured = false;

        for (size_t i = 0;
             warning->code == WARN_ABSENT_NEIGHBOUR && warning->subject && i < record->count; i++) {
            const struct workload_record *absent = &record->workloads[i];

            if (!same(absent->workload->name, warning->subject))
                continue;
            is_measured = true;
            if (i != index)
                observation->absent_ns =
                    fmax(observation->absent_ns,
                         absent->away_ns != UNKNOWN ? (double)absent->away_ns : INFINITY);
        }
        if (!is_measured)
            doubts_add(&observation->doubts, doubts_from((struct warnings){warning, 1}));
    }
}

/* As in the baselines. */
static const char *service_cpus(struct results *results, const struct record *record)
{
    SCOPED_ARENA(scratch);
    struct strings all = {0};

    for (size_t i = 0; i < record->count; i++)
        if (record->workloads[i].workload->service)
            strings_add(&scratch, &all,
                        record->study->variant
                            ? record->study->baseline_cpus.at[i]
                            : cpuset_format(&scratch, record->workloads[i].cpus));
    return all.count ? shared_text(results, strings_join(&scratch, all, ":")) : NULL;
}

static void observe_all(struct results *results, const struct record *record,
                        const struct host *host, struct trial_result *trial)
{
    SCOPED_ARENA(scratch);
    const struct study_tag *tag = record->study;
    const struct condition together = {machine_of(results, host),
                                       shared_params(results, tag->params),
                                       (int32_t)tag->mix,
                                       NULL,
                                       NEW_ARRAY(&scratch, struct participant, record->count),
                                       record->count,
                                       shared_text(results, tag->variant),
                                       NULL};
    const char *services = service_cpus(results, record);

    trial->count = record->count;
    trial->observations = NEW_ARRAY(results->arena, struct observation, record->count);
    for (size_t i = 0; i < record->count; i++) {
        const struct workload *workload = record->workloads[i].workload;

        together.members[i] =
            (struct participant){shared_text(results, workload->name), tag->slots[i],
                                 workload->background, workload->service};
        trial->observations[i] = observe(
            results, &record->workloads[i],
            (struct condition){together.machine, together.params, UNKNOWN,
                               tag->variant ? shared_text(results, tag->baseline_cpus.at[i]) : NULL,
                               &together.members[i], 1, NULL, services});
        add_doubts(record, i, &trial->observations[i]);
        if (!workload->background && trial->kind != TRIAL_PROFILE)
            check_primary(trial, &trial->observations[i], record->window.ended_by);
    }
    trial->condition =
        trial->kind < TRIAL_MIX ? trial->observations->alone : shared_condition(results, together);
}

/* What --extend or --resume may change. */
static void take_latest(struct results *results, const struct study_tag *tag)
{
    struct study_tag *study = &results->study;

    if (tag->history.revision > study->history.revision)
        study->planned_rounds = study->shard.count = 0;
    study->history.revision = tag->history.revision;
    study->plan = shared_text(results, tag->plan);
    study->planned_rounds = MAX(study->planned_rounds, tag->planned_rounds);
    study->planned_mixes = MAX(study->planned_mixes, tag->planned_mixes);
    study->victim = shared_text(results, tag->victim);
    if (tag->shard.count > study->shard.count)
        study->shard = tag->shard;
    study->protect = tag->protect ? shared_text(results, tag->protect) : study->protect;
    study->margin = tag->margin > 0 ? tag->margin : study->margin;
    study->precision = tag->precision;
    study->predict = tag->predict;
}

static bool check_study(struct results *results, const struct record *record, struct error *err)
{
    const struct study_tag *tag = record->study;
    const char *first_plan = tag->history.revision ? tag->history.first_plan : tag->plan;
    struct study_tag *study = &results->study;

    if (tag->method > METHOD_LATEST)
        return FAIL(err, STATUS_BAD_DATA,
                    "its method is %ju, and this perfgroup knows %d. Upgrade it",
                    (uintmax_t)tag->method, METHOD_LATEST);
    if (!study->plan) {
        *study = (struct study_tag){.seed = tag->seed,
                                    .method = tag->method,
                                    .history.first_plan = shared_text(results, first_plan)};
        results->started = record->started;
    } else if (!same(study->history.first_plan, first_plan) ||
               (tag->history.revision == study->history.revision &&
                (!same(study->plan, tag->plan) || study->planned_mixes != tag->planned_mixes))) {
        return FAIL(err, STATUS_BAD_DATA,
                    "this run belongs to a study with another plan, or other programs, than those "
                    "before it. Report each study by itself");
    }
    if (tag->history.revision >= study->history.revision)
        take_latest(results, tag);
    study->looks |= tag->looks;
    results->started = MIN(results->started, record->started);
    results->attempts = MAX(results->attempts, tag->attempt + 1);
    results_set_aside(results, &tag->history);
    return true;
}

void results_set_aside(struct results *results, const struct study_history *history)
{
    for (const struct redone *r = history->redone; r < history->redone + history->redone_count;
         r++) {
        size_t *revision = map_number(results->arena, &results->redone, text_key(r->name));

        results->stale |= r->revision > *revision && results->trials.count;
        *revision = MAX(*revision, (size_t)r->revision);
    }
}

static bool is_redone(const struct results *results, const struct record *record)
{
    for (size_t i = 0; results->redone.count && i < record->count; i++)
        if (record->study->history.revision <
            map_find_number(&results->redone, text_key(record->workloads[i].workload->name)))
            return true;
    return false;
}

static void add_profile(struct results *results, struct trial_result *trial,
                        struct function_gains gains)
{
    for (const struct function_gain *g = gains.at; g < gains.at + gains.count; g++)
        APPEND(results->arena, trial->gains.at, trial->gains.count,
               {g->slot, shared_text(results, g->function), shared_text(results, g->object),
                g->solo_ns, g->mixed_ns});
    APPEND(results->arena, results->profiles.at, results->profiles.count, trial);
    if (!trial->failure)
        *map_pointer(results->arena, &results->runs,
                     NUMBER_KEY(run_key(trial->condition, TRIAL_PROFILE))) = trial;
}

/* False if it is there already. A round may have several controls of one workload. */
static bool add_timed(struct results *results, struct trial_result *trial)
{
    void **first =
        map_pointer(results->arena, &results->runs,
                    NUMBER_KEY((uintptr_t)trial->block, run_key(trial->condition, trial->kind)));
    struct trial_result *last = *first;

    for (struct trial_result *known = last; known; last = known, known = known->next)
        if (known->number == trial->number || trial->kind != TRIAL_CONTROL ||
            results->study.method == METHOD_FIRST)
            return false;
    if (last)
        last->next = trial;
    else
        *first = trial;
    APPEND(results->arena, results->trials.at, results->trials.count, trial);
    return true;
}

static void add_set_aside(struct results *results, const struct trial_result *trial)
{
    void **listed = place_for(results, "aside %p %ju", trial->block, (uintmax_t)trial->number);

    if (!*listed && trial->kind != TRIAL_PROFILE)
        APPEND(results->arena, results->set_aside.at, results->set_aside.count, trial);
    *listed = results;
}

bool results_add(struct results *results, const struct record *record, const struct host *host,
                 struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct study_tag *tag = record->study;
    const enum ending ending = record->window.ended_by;
    struct trial_result *trial = NEW(results->arena, struct trial_result);

    if (!check_study(results, record, err))
        return false;
    *trial = (struct trial_result){
        .kind = tag->kind,
        .round = (uint32_t)tag->round,
        .source = results->source,
        .attempt_id = shared_text(results, tag->attempt_id),
        .host = shared_text(results, host->name),
        .block = shared_text(results, arena_printf(&scratch, "%ju %s\n%s", (uintmax_t)tag->round,
                                                   tag->attempt_id, host->name)),
        .environment = tag->changed_variables.count ? shared_text(results, tag->attempt_id) : NULL,
        .number = record->run,
        .warm_up_cpu_ns = tag->warm_up_cpu_ns,
        .started = record->started,
        .seconds = (double)record->time_ns / SECOND,
        .disturbed = tag->disturbed,
        .failure = shared_text(results, tag->failure),
        .last_words = shared_text(results, tag->last_words),
        .cut_short = tag->failure && (ending == ENDING_TIMEOUT || ending == ENDING_DURATION)
                         ? "ran out of time"
                         : NULL,
        .doubts = doubts_from(record->warnings),
    };
    observe_all(results, record, host, trial);

    if (tag->disturbed || is_redone(results, record)) {
        add_set_aside(results, trial);
        return true;
    }
    if (record->type == RECORD_PROFILE)
        add_profile(results, trial, record->gains);
    else if (add_timed(results, trial))
        input_histories_add(results->arena, &results->inputs, tag);
    else
        return true;
    for (size_t i = 0; i < record->count; i++)
        note_work(results, &record->workloads[i], &trial->observations[i]);
    count_warnings(results, trial, record->warnings);
    return true;
}

static const struct trial_result *run_alone(const struct results *results,
                                            const struct trial_result *trial, size_t member,
                                            enum trial_kind kind)
{
    const struct condition *alone = trial->observations[member].alone;

    return alone->members->background
               ? NULL
               : map_find_pointer(&results->runs,
                                  NUMBER_KEY((uintptr_t)trial->block, run_key(alone, kind)));
}

const struct trial_result *results_solo(const struct results *results,
                                        const struct trial_result *trial, size_t member)
{
    const struct trial_result *solo = run_alone(results, trial, member, TRIAL_SOLO);

    return solo && !solo->failure ? solo : NULL;
}

const struct trial_result *results_controls(const struct results *results,
                                            const struct trial_result *trial, size_t member)
{
    return run_alone(results, trial, member, TRIAL_CONTROL);
}

double results_margin(const struct results *results)
{
    return results->study.margin > 0 ? results->study.margin : DEFAULT_MARGIN;
}

const struct trial_result *results_profile(const struct results *results,
                                           const struct condition *mix)
{
    return map_find_pointer(&results->runs, NUMBER_KEY(run_key(mix, TRIAL_PROFILE)));
}
