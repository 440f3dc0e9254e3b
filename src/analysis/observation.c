#include "analysis/observation.h"

#include <math.h>

#include "base/shell.h"

const char *catalogue_text(struct catalogue *catalogue, const char *text)
{
    if (!text)
        return NULL;

    void **kept = map_pointer(catalogue->arena, &catalogue->texts, text_key(text));
    if (!*kept)
        *kept = arena_strdup(catalogue->arena, text);
    return *kept;
}

/* Numbers the keys of a map from 1, in the order in which they are met. */
static size_t number_of(struct catalogue *catalogue, struct map *numbers, const char *key)
{
    size_t *number = map_number(catalogue->arena, numbers, text_key(key));

    if (!*number)
        *number = numbers->count;
    return *number;
}

static const char *key_of_measures(struct arena *arena, struct measures measures)
{
    struct strings parts = {0};

    for (const struct measure *m = measures.at; m < measures.at + measures.count; m++) {
        const char *facts[] = {m->name,
                               m->modes ? m->modes : "",
                               count_status_name(m->status),
                               m->reason ? m->reason : "",
                               m->unit,
                               m->higher_is_better ? "+" : "-",
                               m->leads ? "leads" : ""};

        strings_add(arena, &parts,
                    strings_join(arena, (struct strings){facts, COUNT_OF(facts)}, "\t"));
    }
    return arena_printf(arena, "%zu %s", measures.count, strings_join(arena, parts, "\n"));
}

static const struct measures *keep_measures(struct catalogue *catalogue, struct measures measures)
{
    SCOPED_ARENA(scratch);
    void **kept = map_pointer(catalogue->arena, &catalogue->measures,
                              text_key(key_of_measures(&scratch, measures)));

    if (*kept)
        return *kept;

    struct measures *copy = *kept = NEW(catalogue->arena, struct measures);
    for (size_t i = 0; i < measures.count; i++) {
        struct measure m = measures.at[i];
        const char **texts[] = {&m.name, &m.unit, &m.reason, &m.modes, &m.factor_unit};

        for (size_t t = 0; t < COUNT_OF(texts); t++)
            *texts[t] = catalogue_text(catalogue, *texts[t]);
        APPEND(catalogue->arena, copy->at, copy->count, m);
    }
    return copy;
}

static const struct params *keep_params(struct catalogue *catalogue, struct params params)
{
    SCOPED_ARENA(scratch);
    void **kept = map_pointer(catalogue->arena, &catalogue->params,
                              text_key(params_format(&scratch, params)));

    if (*kept)
        return *kept;

    struct params *copy = *kept = NEW(catalogue->arena, struct params);
    for (size_t i = 0; i < params.names.count; i++)
        params_add(catalogue->arena, copy, catalogue_text(catalogue, params.names.at[i]),
                   catalogue_text(catalogue, params.values.at[i]));
    return copy;
}

static struct sharings sharings_copy(struct arena *arena, struct sharings shared)
{
    struct sharings copy = {.is_known = shared.is_known};

    for (const struct sharing *s = shared.at; s < shared.at + shared.count; s++)
        APPEND(arena, copy.at, copy.count,
               {arena_strdup(arena, s->level),
                arena_copy(arena, s->workloads, s->count, sizeof *s->workloads), s->count});
    return copy;
}

static const struct condition *keep_condition(struct catalogue *catalogue,
                                              struct condition condition)
{
    SCOPED_ARENA(scratch);

    condition.common_id =
        number_of(catalogue, &catalogue->common_ids, condition_key(&scratch, &condition));

    void **kept = map_pointer(catalogue->arena, &catalogue->conditions,
                              NUMBER_KEY(condition.machine->number, condition.common_id));
    if (!*kept) {
        condition.id = catalogue->conditions.count;
        condition.members = arena_copy(catalogue->arena, condition.members, condition.count,
                                       sizeof *condition.members);
        condition.shared = sharings_copy(catalogue->arena, condition.shared);
        *kept = arena_copy(catalogue->arena, &condition, 1, sizeof condition);
    }
    return *kept;
}

static struct machine *machine_of(struct catalogue *catalogue, const struct host *host)
{
    SCOPED_ARENA(scratch);
    const char *label =
        arena_printf(&scratch, "%s, %zu CPU%s%s", host->cpu, host->online.count,
                     plural(host->online.count), host->smt == STATE_ON ? " with SMT" : "");
    const size_t number = number_of(catalogue, &catalogue->machine_labels, label) - 1;

    if (number == catalogue->machine_count) {
        const struct machine machine = {catalogue_text(catalogue, label), .number = number};

        APPEND(catalogue->arena, catalogue->machines, catalogue->machine_count,
               arena_copy(catalogue->arena, &machine, 1, sizeof machine));
    }
    host_list_add(catalogue->arena, &catalogue->machines[number]->hosts, host);
    return catalogue->machines[number];
}

static struct observed_error *errors_of(struct arena *arena, struct measures measures)
{
    bool is_exact = true;

    for (const struct measure *m = measures.at; m < measures.at + measures.count; m++)
        is_exact &= isnan(m->value) || (m->running == 1 && m->resolution == 0);
    if (is_exact)
        return NULL;

    struct observed_error *errors = NEW_ARRAY(arena, struct observed_error, measures.count);
    for (size_t i = 0; i < measures.count; i++)
        errors[i] = (struct observed_error){measures.at[i].running, measures.at[i].resolution};
    return errors;
}

void observation_take_measures(struct catalogue *catalogue, struct observation *observation,
                               const struct workload_record *w)
{
    SCOPED_ARENA(scratch);
    const struct measures measures = workload_record_measures(&scratch, w);

    observation->measures = keep_measures(catalogue, measures);
    observation->values = NEW_ARRAY(catalogue->arena, struct observed_value, measures.count);
    observation->errors = errors_of(catalogue->arena, measures);
    for (size_t i = 0; i < measures.count; i++) {
        const struct measure *m = &measures.at[i];

        observation->values[i] = (struct observed_value){m->value, m->weight > 0 ? m->weight : 1};
    }
}

static struct observation observe(struct catalogue *catalogue, const struct workload_record *w,
                                  struct condition alone)
{
    SCOPED_ARENA(scratch);
    const char *cpus = catalogue_text(catalogue, cpuset_format(&scratch, w->cpus));

    if (!alone.cpus)
        alone.cpus = cpus;

    struct observation observation = {
        .cpus = cpus,
        .command = catalogue_text(catalogue, shell_command(&scratch, w->workload->argv)),
        .alone = keep_condition(catalogue, alone),
        .completions = w->completions,
        .wall = {w->completions ? (double)w->completion_wall_ns[0] : NAN, (double)w->wall_ns},
        .usage = {w->first_cpu_ns != UNKNOWN ? (double)w->first_cpu_ns : NAN,
                  (double)w->usage.user_ns + (double)w->usage.system_ns},
        .waited_ns = fmax((double)w->cpu_wait_ns, 0) * (double)w->completions,
        .controls = w->controls.names.count ? keep_params(catalogue, w->controls) : NULL};
    observation_take_measures(catalogue, &observation, w);
    return observation;
}

struct observed observation_at(const struct observation *observation, size_t measure)
{
    const struct observed_value value = observation->values[measure];
    const struct observed_error error =
        observation->errors ? observation->errors[measure] : (struct observed_error){1, 0};

    return (struct observed){value.value, error.running, error.resolution, value.weight,
                             observation->noise ? observation->noise->at[measure]
                                                : (struct measure_noise){0}};
}

struct observed observation_like(const struct observation *observation,
                                 const struct measure *wanted, size_t hint)
{
    const struct measures *measures = observation->measures;

    for (size_t n = 0; n < measures->count; n++) {
        const size_t i = (hint + n) % measures->count;
        const struct measure *m = &measures->at[i];

        if (m->kind == wanted->kind && same(m->name, wanted->name) && same(m->unit, wanted->unit) &&
            same_optional(m->modes, wanted->modes))
            return observation_at(observation, i);
    }
    return (struct observed){NAN, .running = 1, .weight = 1};
}

struct observation *observation_copy(struct arena *arena, const struct observation *observation)
{
    const size_t count = observation->measures->count;
    struct observation *copy = arena_copy(arena, observation, 1, sizeof *copy);

    copy->values = arena_copy(arena, copy->values, count, sizeof *copy->values);
    if (copy->errors)
        copy->errors = arena_copy(arena, copy->errors, count, sizeof *copy->errors);
    return copy;
}

void observation_scale(struct observation *observation, size_t measure, double factor)
{
    observation->values[measure].value *= factor;
    if (observation->errors)
        observation->errors[measure].resolution *= factor;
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

/* The longest that a workload of this name, other than the one at `index`, was away; or NaN. */
static double absence_of(const struct record *record, const char *name, size_t index)
{
    double longest_ns = NAN;

    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];
        const double away_ns = w->away_ns != UNKNOWN ? (double)w->away_ns : INFINITY;

        if (same(w->workload->name, name))
            longest_ns = fmax(longest_ns, i == index ? 0 : away_ns);
    }
    return longest_ns;
}

/* A workload that was away was no load on the others. Its own measures lose nothing by that. */
static void add_doubts(const struct record *record, size_t index, struct observation *observation)
{
    for (size_t w = 0; w < record->warnings.count; w++) {
        struct warning *warning = &record->warnings.at[w];
        const bool names_absentee = warning->code == WARN_ABSENT_NEIGHBOUR && warning->subject;
        const double absent_ns = names_absentee ? absence_of(record, warning->subject, index) : NAN;

        if (isnan(absent_ns))
            doubts_add(&observation->doubts, doubts_from((struct warnings){warning, 1}));
        else
            observation->absent_ns = fmax(observation->absent_ns, absent_ns);
    }
}

/* As in the baselines. */
static const char *service_cpus(struct catalogue *catalogue, const struct record *record)
{
    SCOPED_ARENA(scratch);
    struct strings all = {0};

    for (size_t i = 0; i < record->count; i++)
        if (record->workloads[i].workload->role == ROLE_SERVICE)
            strings_add(&scratch, &all,
                        record->study->variant
                            ? record->study->baseline_cpus.at[i]
                            : cpuset_format(&scratch, record->workloads[i].cpus));
    return all.count ? catalogue_text(catalogue, strings_join(&scratch, all, ":")) : NULL;
}

static void observe_all(struct catalogue *catalogue, const struct record *record,
                        const struct setting *setting, struct trial_result *trial)
{
    SCOPED_ARENA(scratch);
    const struct study_tag *tag = record->study;
    const struct condition together = {
        .machine = machine_of(catalogue, &setting->host),
        .params = keep_params(catalogue, tag->params),
        .mix = (int32_t)tag->mix,
        .members = NEW_ARRAY(&scratch, struct participant, record->count),
        .count = record->count,
        .variant = catalogue_text(catalogue, tag->variant),
        .shared = setting->shared,
    };
    const char *services = service_cpus(catalogue, record);

    trial->count = record->count;
    trial->observations = NEW_ARRAY(catalogue->arena, struct observation, record->count);
    for (size_t i = 0; i < record->count; i++) {
        const struct workload *workload = record->workloads[i].workload;
        /* Its slot is nothing to a workload that runs alone. */
        struct participant who = {catalogue_text(catalogue, workload->name), 0, workload->role};
        const struct condition alone = {
            .machine = together.machine,
            .params = tag->baseline_params ? keep_params(catalogue, tag->baseline_params[i])
                                           : together.params,
            .mix = UNKNOWN,
            .cpus = tag->variant ? catalogue_text(catalogue, tag->baseline_cpus.at[i]) : NULL,
            .members = &who,
            .count = 1,
            .service_cpus = services,
        };

        together.members[i] = (struct participant){who.name, tag->slots[i], who.role};
        trial->observations[i] = observe(catalogue, &record->workloads[i], alone);
        trial->observations[i].slot = tag->slots[i];
        add_doubts(record, i, &trial->observations[i]);
        if (workload->role == ROLE_MEASURED && trial->kind != TRIAL_PROFILE)
            check_primary(trial, &trial->observations[i], record->window.ended_by);
    }
    trial->condition = trial_is_alone(trial->kind) ? trial->observations->alone
                                                   : keep_condition(catalogue, together);
}

static void keep_lists(struct catalogue *catalogue, const struct record *record,
                       struct trial_result *trial)
{
    struct arena *arena = catalogue->arena;
    const struct warnings warnings = record->warnings;
    const struct inputs inputs = record->study->inputs;
    const struct function_gains gains = record->study->gains;

    for (const struct warning *w = warnings.at; w < warnings.at + warnings.count; w++)
        APPEND(
            arena, trial->warnings.at, trial->warnings.count,
            {w->code, catalogue_text(catalogue, w->subject), catalogue_text(catalogue, w->text)});
    for (const struct input *input = inputs.at; input < inputs.at + inputs.count; input++)
        APPEND(arena, trial->inputs.at, trial->inputs.count,
               {catalogue_text(catalogue, input->path),
                catalogue_text(catalogue, input->fingerprint)});
    for (const struct function_gain *g = gains.at; g < gains.at + gains.count; g++)
        APPEND(arena, trial->gains.at, trial->gains.count,
               {g->slot, catalogue_text(catalogue, g->function),
                catalogue_text(catalogue, g->object), g->solo_ns, g->mixed_ns});
}

struct trial_result *trial_observe(struct catalogue *catalogue, const struct record *record,
                                   const struct setting *setting)
{
    SCOPED_ARENA(scratch);
    const struct host *host = &setting->host;
    const struct study_tag *tag = record->study;
    const enum ending ending = record->window.ended_by;
    const char *block =
        arena_printf(&scratch, "%ju %s\n%s", (uintmax_t)tag->round, tag->attempt.id, host->name);
    struct trial_result *trial = NEW(catalogue->arena, struct trial_result);

    *trial = (struct trial_result){
        .kind = tag->kind,
        .round = (uint32_t)tag->round,
        .block = number_of(catalogue, &catalogue->blocks, block),
        .revision = tag->revision,
        .attempt_id = catalogue_text(catalogue, tag->attempt.id),
        .host = catalogue_text(catalogue, host->name),
        .number = record->run,
        .warm_up_cpu_ns = tag->warm_up_cpu_ns,
        .started = record->started,
        .seconds = (double)record->time_ns / SECOND,
        .disturbed = tag->disturbed,
        .lacks_baselines = tag->lacks_baselines,
        .confirms = tag->confirms,
        .failure = catalogue_text(catalogue, tag->failure),
        .last_words = catalogue_text(catalogue, tag->last_words),
        .doubts = doubts_from(record->warnings),
    };
    if (tag->attempt.circumstances)
        trial->circumstances =
            number_of(catalogue, &catalogue->circumstances, tag->attempt.circumstances);
    if (tag->failure && (ending == ENDING_TIMEOUT || ending == ENDING_DURATION))
        trial->cut_short = "ran out of time";
    keep_lists(catalogue, record, trial);
    observe_all(catalogue, record, setting, trial);
    return trial;
}
