#include "study/results.h"

#include <math.h>
#include <sys/param.h>

#include "base/shell.h"

/* The place for the one thing that is kept under a key; NULL there at first. */
static void **kept(struct results *results, const char *kind, const char *key)
{
    SCOPED_ARENA(scratch);
    const char *parts[] = {kind, key};

    return names_thing(results->arena, &results->known,
                       strings_join(&scratch, (struct strings){parts, 2}, ""));
}

static const char *shared_text(struct results *results, const char *text)
{
    void **place = text ? kept(results, "t", text) : NULL;

    if (place && !*place)
        *place = arena_strdup(results->arena, text);
    return place ? *place : NULL;
}

static struct strings shared_texts(struct results *results, struct strings texts)
{
    struct strings copy = {0};

    for (size_t i = 0; i < texts.count; i++)
        strings_add(results->arena, &copy, shared_text(results, texts.at[i]));
    return copy;
}

static const struct counts *shared_counters(struct results *results, struct counts counts)
{
    SCOPED_ARENA(scratch);
    struct strings parts = {0};

    for (const struct count *c = counts.at; c < counts.at + counts.count; c++) {
        const char *facts[] = {c->event, c->modes, count_status_name(c->status),
                               c->reason ? c->reason : ""};

        strings_add(&scratch, &parts,
                    strings_join(&scratch, (struct strings){facts, COUNT_OF(facts)}, "\t"));
    }

    const char *key = strings_join(&scratch, parts, "\n");
    const struct counts *known = *kept(results, "e", key);
    if (known && known->count == counts.count)
        return known;

    struct counts *copy = NEW(results->arena, struct counts);
    for (const struct count *c = counts.at; c < counts.at + counts.count; c++)
        APPEND(results->arena, copy->at, copy->count,
               {shared_text(results, c->event), shared_text(results, c->unit),
                shared_text(results, c->modes), .factor = c->factor,
                .factor_unit = shared_text(results, c->factor_unit), .status = c->status,
                .reason = shared_text(results, c->reason)});
    return *kept(results, "e", key) = copy;
}

static const struct params *shared_params(struct results *results, struct params params)
{
    SCOPED_ARENA(scratch);
    const char *key = params_format(&scratch, params);

    if (!*kept(results, "p", key)) {
        params = (struct params){shared_texts(results, params.names),
                                 shared_texts(results, params.values)};
        *kept(results, "p", key) = arena_copy(results->arena, &params, 1, sizeof params);
    }
    return *kept(results, "p", key);
}

static uint32_t machine_of(struct results *results, struct host host)
{
    SCOPED_ARENA(scratch);
    const char *label = shared_text(
        results, arena_printf(&scratch, "%s, %zu CPU%s%s", host.cpu, host.online.count,
                              plural(host.online.count), host.smt == STATE_ON ? " with SMT" : ""));
    uint32_t index = 0;

    while (index < results->machine_count && results->machines[index].label != label)
        index++;
    if (index == results->machine_count)
        APPEND(results->arena, results->machines, results->machine_count, {.label = label});
    host_list_add(results->arena, &results->machines[index].hosts, &host);
    return index;
}

static void tally_warning(struct results *results, struct warning warning, bool timed)
{
    SCOPED_ARENA(scratch);
    size_t *number =
        names_entry(results->arena, &results->known,
                    arena_concat(&scratch, timed ? "w" : "W", warning_kind(&scratch, warning)));

    if (!*number) {
        warning.subject = warning.subject ? arena_strdup(results->arena, warning.subject) : NULL;
        warning.text = arena_strdup(results->arena, warning.text);
        APPEND(results->arena, results->warnings, results->warning_count, {.first = warning});
        *number = results->warning_count;
    }
    results->warnings[*number - 1].runs += timed;
    results->warnings[*number - 1].varies |=
        !same(results->warnings[*number - 1].first.text, warning.text);
}

/* A run that failed gives no figure to warn of; but it may be the one that tells of the warm-up. */
static void tally_warnings(struct results *results, const struct trial_result *trial,
                           struct warnings warnings)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < warnings.count; i++) {
        struct warning warning = warnings.at[i];
        const bool of_run = warning_is_of_run(warning.code);

        if (of_run && trial->kind == TRIAL_PROFILE)
            warning.text = arena_concat(&scratch, "in a sampled run: ", warning.text);
        if (!of_run || !trial->failure)
            tally_warning(results, warning, of_run && trial->kind != TRIAL_PROFILE);
    }
}

static void note_command(struct results *results, const struct workload *workload, const char *name,
                         const struct params *params)
{
    SCOPED_ARENA(scratch);
    void **described =
        pairs_thing(results->arena, &results->described, (uintptr_t)name, (uintptr_t)params);

    if (*described)
        return;
    *described = results;

    const char *line = shell_command(&scratch, workload->argv);
    void **listed = kept(results, "c", arena_printf(&scratch, "%s\n%s", name, line));
    if (!*listed)
        APPEND(results->arena, results->commands, results->command_count,
               {name, arena_strdup(results->arena, line), params});
    *listed = results;
}

static double whole_value(const struct count *count)
{
    return count && count_has_value(count) && !count->reason ? (double)count->value : NAN;
}

/* rusage covers the same work only where no budget cut the measuring short. */
double results_cpu_ns(const struct workload_record *w)
{
    const double clock_ns = whole_value(counts_find(w->counts, "task-clock"));

    if (!isnan(clock_ns) || w->budget.event || w->usage.user_ns == UNKNOWN)
        return clock_ns;
    return (double)(w->usage.user_ns + w->usage.system_ns);
}

static struct sample sample_of(struct results *results, const struct workload_record *w,
                               uint32_t slot)
{
    SCOPED_ARENA(scratch);
    const struct sample sample = {
        .name = shared_text(results, w->workload->name),
        .cpus = shared_text(results, cpuset_format(&scratch, w->cpus)),
        .slot = slot,
        .background = w->workload->background,
        .wall_ns = w->wall_ns > 0 ? (double)w->wall_ns : NAN,
        .cpu_ns = results_cpu_ns(w),
        .counters = shared_counters(results, w->counts),
        .counts = NEW_ARRAY(results->arena, struct sample_count, w->counts.count),
    };

    for (size_t i = 0; i < w->counts.count; i++) {
        const struct count *count = &w->counts.at[i];

        sample.counts[i] = (struct sample_count){
            whole_value(count),
            count->enabled_ns ? (double)count->running_ns / (double)count->enabled_ns : 1};
    }
    if (w->budget.event && !results->budget.event)
        results->budget =
            (struct budget_result){shared_text(results, w->budget.event), w->budget.target, 0};
    return sample;
}

/* The attempt, the round and the host are in every key: no ratio spans two of any. */
static const char *key_of(struct arena *arena, const struct trial_result *trial,
                          enum trial_kind kind, const struct sample *sample)
{
    const uintptr_t parts[] = {
        (uintptr_t)trial->attempt_id,
        (uintptr_t)trial->host,
        trial->round,
        kind,
        (uintptr_t)trial->params,
        kind == TRIAL_MIX ? (uintptr_t)trial->mix : (uintptr_t)sample->name,
        kind == TRIAL_MIX ? 0 : (uintptr_t)sample->cpus,
        kind == TRIAL_MIX ? 0 : sample->slot,
    };
    char *key = NEW_ARRAY(arena, char, sizeof parts * 2);
    char *end = key;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (uintptr_t rest = parts[i]; rest; rest >>= 6)
            *end++ = (char)('0' + (rest & 63));
        *end++ = ' ';
    }
    return key;
}

static bool check_study(struct results *results, const struct record *record, struct error *err)
{
    const struct study_tag *tag = record->study;

    if (!results->study.plan) {
        results->study = (struct study_tag){.plan = shared_text(results, tag->plan),
                                            .planned_rounds = tag->planned_rounds,
                                            .planned_mixes = tag->planned_mixes,
                                            .seed = tag->seed,
                                            .shard = tag->shard};
        results->started = record->started;
    }
    results->started = MIN(results->started, record->started);
    results->attempts = MAX(results->attempts, tag->attempt + 1);
    results->study.precision = MAX(results->study.precision, tag->precision);
    if (tag->shard.count > results->study.shard.count)
        results->study.shard = tag->shard;
    return (same(results->study.plan, tag->plan) &&
            results->study.planned_mixes == tag->planned_mixes) ||
           FAIL(err, STATUS_BAD_DATA,
                "this run belongs to a study with another plan, or other programs, than those "
                "before it. Report each study by itself");
}

static void add_profile(struct results *results, struct trial_result *trial,
                        const struct study_tag *tag)
{
    for (const struct blame *b = tag->blames; b < tag->blames + tag->blame_count; b++)
        APPEND(results->arena, trial->blames, trial->blame_count,
               {b->slot, shared_text(results, b->function), shared_text(results, b->object),
                b->solo_ns, b->mixed_ns});
    if (trial->failure)
        APPEND(results->arena, results->failed_profiles, results->failed_profile_count, trial);
    else
        *pairs_thing(results->arena, &results->profiles, trial->machine, (uint64_t)trial->mix) =
            trial;
}

bool results_add(struct results *results, const struct stored_record *stored, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct record *record = &stored->record;
    const struct study_tag *tag = record->study;
    struct trial_result *trial = NEW(results->arena, struct trial_result);

    if (!check_study(results, record, err))
        return false;
    *trial = (struct trial_result){
        .kind = tag->kind,
        .round = (uint32_t)tag->round,
        .mix = (int32_t)tag->mix,
        .machine = machine_of(results, stored->setting.host),
        .attempt_id = shared_text(results, tag->attempt_id),
        .host = shared_text(results, stored->setting.host.name),
        .started = record->started,
        .ended = record->started + (time_t)(record->time_ns / SECOND),
        .params = shared_params(results, tag->params),
        .failure = shared_text(results, tag->failure),
        .last_words = shared_text(results, tag->last_words),
        .cut_short = tag->failure &&
                     (record->ended_by == ENDING_TIMEOUT || record->ended_by == ENDING_DURATION),
        .samples = NEW_ARRAY(results->arena, struct sample, record->count),
        .count = record->count,
    };
    for (size_t i = 0; i < record->count; i++) {
        trial->samples[i] = sample_of(results, &record->workloads[i], tag->slots[i]);
        trial->samples[i].doubts = doubts_from(record->warnings);
        note_command(results, record->workloads[i].workload, trial->samples[i].name, trial->params);
        if (isnan(trial->samples[i].wall_ns) && !trial->samples[i].background && !trial->failure &&
            trial->kind != TRIAL_PROFILE)
            trial->failure = "a workload has no wall time";
    }

    if (trial->kind == TRIAL_PROFILE) {
        add_profile(results, trial, tag);
        tally_warnings(results, trial, record->warnings);
        return true;
    }

    size_t *position = names_entry(results->arena, &results->runs,
                                   key_of(&scratch, trial, trial->kind, trial->samples));
    if (*position)
        return true;
    APPEND(results->arena, results->trials, results->count, trial);
    *position = results->count;
    tally_warnings(results, trial, record->warnings);
    input_histories_add(results->arena, &results->inputs, tag);
    return true;
}

static bool take(void *context, const struct stored_record *stored, struct error *err)
{
    return !stored->record.study || results_add(context, stored, err);
}

struct stored_reader results_reader(struct results *results)
{
    return (struct stored_reader){results->arena, &results->notes, results, take};
}

const struct sample *results_baseline(const struct results *results,
                                      const struct trial_result *trial, const struct sample *sample,
                                      enum trial_kind kind)
{
    SCOPED_ARENA(scratch);
    const size_t position = names_find(&results->runs, key_of(&scratch, trial, kind, sample));
    const struct trial_result *baseline = position ? results->trials[position - 1] : NULL;

    return baseline && !baseline->failure && !baseline->samples->background ? baseline->samples
                                                                            : NULL;
}

bool results_is_whole(const struct results *results, const struct trial_result *trial)
{
    for (size_t i = 0; i < trial->count; i++)
        if (!trial->samples[i].background &&
            !results_baseline(results, trial, &trial->samples[i], TRIAL_SOLO))
            return false;
    return trial->kind == TRIAL_MIX && !trial->failure;
}
