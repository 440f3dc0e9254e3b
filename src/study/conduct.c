#include "study/conduct.h"

#include <inttypes.h>

#include "base/random.h"
#include "base/shell.h"
#include "record/json.h"
#include "study/blame.h"
#include "study/inputs.h"
#include "study/schedule.h"
#include "study/summary.h"
#include "study/witness.h"

struct conductor {
    struct supervisor *supervisor;
    const struct design *design;
    const struct host *host;
    const struct journal *journal;
    struct results *results;
    const struct study_observer *observer;
    struct witness witness;
    struct input_watch inputs;
    struct verdict verdict;
    uint64_t done, total;
    int64_t synced_ns;
    struct warnings pending; /* of runs that are not stored, for the next that is */

    /* The present run. */
    struct arena *arena; /* lasts at least until it is stored */
    const struct trial *trial;
    struct study_tag tag;
    bool unrecorded, settled, suspended;
    struct sampled_run *sampled; /* or NULL */
};

static bool goes_on(const struct conductor *c)
{
    return !c->verdict.signal && c->verdict.status == STATUS_OK;
}

static void stop_for(struct conductor *c, const struct error *err)
{
    c->verdict.status = err->status;
    c->verdict.error = *err;
}

/* It enters the results as `report` would read it, so that the two cannot differ. */
static void store(struct conductor *c, struct record record)
{
    const struct stored_reader reader = results_reader(c->results);
    struct setting setting = c->trial->setting;
    struct error err;
    SCOPED_EMITTER(line);

    warnings_merge(c->arena, &c->pending, c->design->notes);
    warnings_merge(c->arena, &c->pending, record.warnings);
    record.warnings = c->pending;
    c->pending = (struct warnings){0};
    setting.host = *c->host;
    record.study = &c->tag;
    json_of_record(&line, &record, &setting);
    if (!journal_append(c->journal, line.bytes, line.size, &err) ||
        !stored_read_text(line.bytes, &reader, &err))
        stop_for(c, &err);
}

static void take(void *context, const struct record *record)
{
    struct conductor *c = context;
    struct error err;

    if (record->type == RECORD_SNAPSHOT)
        c->observer->asked(c->observer->context);
    if (record->type != RECORD_FINAL)
        return;
    c->settled = true;
    c->suspended = record->paused_ns > 0;
    inputs_after_run(c->arena, &c->inputs, &c->tag);
    /* Whoever ends a job may signal its workloads too, which then fail or finish early. */
    if (c->suspended || record->signal)
        return;
    c->tag.failure = witness_testify(c->arena, record, &c->tag.last_words);
    if (!witness_check_room(record, &err)) {
        stop_for(c, &err);
    } else if (c->sampled) {
        blame_note_times(c->sampled, record);
        warnings_merge(c->arena, &c->pending, record->warnings);
    } else if (!c->unrecorded) {
        store(c, *record);
    }
}

static void alert(void *context, const char *message)
{
    const struct conductor *c = context;

    c->observer->say(c->observer->context, message);
}

/* A record that only names the workloads, to carry what the tag says. */
static void store_tag(struct conductor *c, const struct plan *plan, enum ending ending)
{
    SCOPED_ARENA(scratch);
    struct record record = record_blank(RECORD_FINAL);

    record.ended_by = ending;
    record.started = time(NULL);
    for (size_t i = 0; i < plan->count; i++)
        APPEND(&scratch, record.workloads, record.count,
               workload_record_blank(i, &plan->workloads[i]));
    store(c, record);
}

/* A run that never began has no record of its own. */
static void note_false_start(struct conductor *c, const struct plan *plan, const char *message)
{
    c->tag.failure = arena_strdup(c->arena, message);
    for (size_t i = 0; i < plan->count && !c->tag.last_words; i++)
        c->tag.last_words = witness_last_words(c->arena, &plan->workloads[i]);
    if (!c->unrecorded)
        store_tag(c, plan, ENDING_FAILURE);
}

static void attempt_run(struct conductor *c, const struct trial *trial)
{
    SCOPED_ARENA(scratch);
    struct sink sink = {c, .take = take, .alert = alert};
    struct plan plan = trial->plan;
    struct error err;

    c->trial = trial;
    c->tag.slots = trial->slots;
    c->tag.params = trial->params;
    c->tag.failure = c->tag.last_words = NULL;
    c->tag.input_count = 0;
    c->settled = c->suspended = false;
    if (!witness_prepare(&scratch, &c->witness, &plan, &err) ||
        (c->sampled && !blame_begin(c->results->arena, &plan, c->sampled, &err))) {
        stop_for(c, &err);
        return;
    }
    sink.recorder = c->sampled ? c->sampled->recorder : NULL;
    inputs_before_run(&scratch, &c->inputs, &plan);

    const struct verdict verdict = supervisor_run(c->supervisor, &plan, c->done, &sink);
    c->verdict.signal = verdict.signal;
    if (c->sampled && !blame_read(c->sampled, &err) && goes_on(c) &&
        verdict.error.status == STATUS_OK)
        stop_for(c, &err);
    if (goes_on(c) && !c->settled && verdict.error.status != STATUS_OK)
        note_false_start(c, &plan, verdict.error.message);
}

/* A run that Ctrl-Z fell into measures the pause, so it is done again. */
static void run_once(struct conductor *c, const struct trial *trial)
{
    do
        attempt_run(c, trial);
    while (c->suspended && !c->sampled && goes_on(c));
}

static void warm_up_once(struct conductor *c, const struct trial *trial)
{
    run_once(c, trial);
    if (c->tag.failure)
        warnings_add(c->arena, &c->pending, WARN_WARM_UP_FAILED,
                     "the warm-up of '%s' failed: %s%s%s", trial->plan.workloads->name,
                     c->tag.failure, c->tag.last_words ? ", after: " : "",
                     c->tag.last_words ? c->tag.last_words : "");
}

static void warm_up(struct conductor *c, struct schedule schedule)
{
    SCOPED_ARENA(scratch);
    struct names warmed = {0};

    c->unrecorded = true;
    for (size_t i = 0; i < schedule.count && goes_on(c); i++) {
        const struct trial *trial = schedule.at[i].trial;
        const struct workload *workload = trial->plan.workloads;
        size_t *runs = names_entry(&scratch, &warmed,
                                   arena_printf(&scratch, "%s %s", workload->name,
                                                shell_command(&scratch, workload->argv)));

        for (; schedule.at[i].kind == TRIAL_SOLO && *runs < c->design->options.warmup && goes_on(c);
             ++*runs)
            warm_up_once(c, trial);
    }
    c->unrecorded = false;
}

static void sync_journal(struct conductor *c)
{
    struct error err;

    if (c->verdict.status == STATUS_OK && !journal_sync(c->journal, &err))
        stop_for(c, &err);
    c->synced_ns = clock_now();
}

static void run_round(struct conductor *c, struct schedule schedule, uint64_t round)
{
    SCOPED_ARENA(scratch);

    c->arena = &scratch;
    if (!c->done)
        warm_up(c, schedule);
    for (size_t i = 0; i < schedule.count && goes_on(c); i++) {
        c->tag.round = round;
        c->tag.kind = schedule.at[i].kind;
        c->tag.mix = schedule.at[i].mix;
        run_once(c, schedule.at[i].trial);
        c->observer->progress(c->observer->context, ++c->done, c->total);
    }
    if (clock_now() > c->synced_ns + SECOND)
        sync_journal(c);
    c->arena = NULL;
}

static bool sample_run(struct conductor *c, const struct trial *trial, struct sampled_run *sampled)
{
    c->sampled = sampled;
    run_once(c, trial);
    c->sampled = NULL;
    if (c->suspended)
        c->tag.failure = "it was suspended";
    return sampled->profile && !c->tag.failure && goes_on(c);
}

static void profile_mix(struct conductor *c, const struct trial *mix)
{
    SCOPED_ARENA(scratch);
    struct sampled_run mixed = {.fd = -1};

    c->arena = &scratch;
    c->pending = (struct warnings){0};
    c->tag.blames = NULL;
    c->tag.blame_count = 0;

    bool ok = sample_run(c, mix, &mixed);
    for (size_t b = 0; ok && b < mix->baseline_count; b++) {
        const struct trial *baseline = &c->design->baselines[mix->baselines[b]];
        struct sampled_run solo = {.fd = -1};

        if ((ok = sample_run(c, baseline, &solo)))
            blame_compare(&scratch, &solo, &mixed, baseline->slots[0], &c->tag);
        blame_close(&solo);
    }
    if (ok)
        blame_add_warnings(&scratch, &mixed, &c->pending);
    blame_close(&mixed);
    c->trial = mix;
    c->tag.slots = mix->slots;
    c->tag.input_count = 0;
    if (goes_on(c))
        store_tag(c, &mix->plan, ok ? ENDING_ALL_EXITED : ENDING_FAILURE);
    c->arena = NULL;
}

/* Sampling slows a workload, so it comes after the rounds. */
static void profile_mixes(struct conductor *c)
{
    const struct design *design = c->design;

    c->unrecorded = true;
    c->tag.kind = TRIAL_PROFILE;
    c->tag.round = 0;
    for (size_t m = 0; m < design->mix_count && goes_on(c); m++) {
        c->tag.mix = (int64_t)m;
        if (schedule_owes_profile(design, c->results, m))
            profile_mix(c, &design->mixes[m]);
    }
}

static bool wants_round(struct conductor *c, uint64_t round)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &c->design->options;

    if (round < options->rounds || options->precision == 0)
        return round < options->rounds;

    const struct summary summary = summary_of(&scratch, c->results);
    const double reached = summary_precision(&summary);
    if (reached > options->precision && round >= options->most_rounds)
        c->observer->say(c->observer->context,
                         arena_printf(&scratch,
                                      "warning: after %" PRIu64
                                      " rounds the widest interval still reaches %.2g%%. "
                                      "--resume with a higher --max-rounds goes on",
                                      round, 100 * reached));
    return reached > options->precision && round < options->most_rounds;
}

struct verdict conduct_study(struct supervisor *supervisor, const struct design *design,
                             const struct host *host, const struct journal *journal,
                             struct results *results, const struct study_observer *observer)
{
    SCOPED_ARENA(arena);
    const struct study_options *options = &design->options;
    const struct names done = schedule_done(&arena, results);
    struct conductor c = {
        supervisor,
        design,
        host,
        journal,
        results,
        observer,
        .inputs.arena = &arena,
        .total = schedule_count(design, &done),
        .tag = {design_id(&arena, design), options->rounds, design->mix_count, options->seed,
                options->shard, results->attempts,
                .attempt_id = arena_printf(&arena, "%016" PRIx64, random_seed()),
                .precision = options->precision},
    };

    observer->progress(observer->context, 0, c.total);
    for (uint64_t round = 0; goes_on(&c) && wants_round(&c, round); round++) {
        SCOPED_ARENA(scratch);
        const struct schedule schedule = schedule_round(&scratch, design, &done, round);

        c.total += round < options->rounds ? 0 : schedule.count;
        run_round(&c, schedule, round);
    }
    profile_mixes(&c);
    witness_close(&c.witness);
    sync_journal(&c);
    return c.verdict;
}
